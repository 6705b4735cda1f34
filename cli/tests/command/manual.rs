//! Every `quantrtl` command that the README and the docs show.
//!
//! A page's commands run in order in one folder. A comment on the line can say that it `takes minutes`, which leaves it
//! to the soak, that it `needs` something that a test cannot have, that it `exits 1`, or that it `prints` what the
//! page shows. Commands that take a fixed port are left to the soak too.

use std::fs;

use crate::cards::Served;
use crate::{Desk, repository};

/// The commands in a page's `sh` blocks that use the program or its output, with continued lines joined.
fn commands(page: &str) -> Vec<String> {
    let page = page.replace("\\\n", "").replace("cargo run --release --", "quantrtl");
    let blocks = page.split("```").skip(1).step_by(2).filter_map(|block| block.strip_prefix("sh\n"));
    let is_ours = |line: &&str| {
        line.split([' ', '(']).any(|word| word == "quantrtl" || word.starts_with("out/") || word.ends_with(".py"))
    };
    blocks
        .flat_map(str::lines)
        .filter(is_ours)
        .filter(|line| !line.starts_with(['#', '-']))
        .map(str::to_owned)
        .collect()
}

fn run_pages(with_slow: bool) {
    let files = [".", "docs"].into_iter().flat_map(|folder| fs::read_dir(repository().join(folder)).unwrap());
    let pages = files.map(|entry| entry.unwrap().path()).filter(|path| path.extension() == Some("md".as_ref()));
    let mut count = 0;
    for page in pages {
        let (desk, text) = (Desk::new(), fs::read_to_string(&page).unwrap());
        let mut cards = Vec::new();
        for line in commands(&text) {
            let (command, comment) = line.split_once(" # ").unwrap_or((&line, ""));
            let served = command.strip_prefix("quantrtl serve ");
            let is_for_soak = comment.contains("minute") || served.is_some() || command.contains("127.0.0.1");
            if comment.contains("needs") || (is_for_soak && !with_slow) {
                continue;
            } else if let Some(words) = served {
                cards.push(Served::as_typed(words));
                continue;
            }
            let ran = desk.shell(&line);
            assert_eq!(ran.status, i32::from(comment.contains("exits 1")), "{}: {line}\n{}", page.display(), ran.err);
            let is_shown = text.contains(&format!("```text\n{}```", ran.out));
            assert!(is_shown || !comment.contains("prints"), "{}: {line} now prints\n{}", page.display(), ran.out);
            count += 1;
        }
    }
    assert!(count > 10, "only {count} commands were found");
}

#[test]
fn the_quick_commands_run() {
    run_pages(false);
}

#[test]
fn the_test_that_the_manual_shows_is_one_that_runs() {
    let read = |path| fs::read_to_string(repository().join(path)).unwrap();
    let page = read("docs/emulator.md");
    let shown = page.split("```").find_map(|block| block.strip_prefix("rust\n")).unwrap();
    assert!(read("examples/downstream/tests/adder.rs").ends_with(shown));
}

#[test]
#[ignore = "soak"]
fn all_commands_run() {
    run_pages(true);
}
