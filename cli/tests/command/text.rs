//! A user's names stay text in every file that we write.

use crate::Desk;

/// It would break out of a string, a tag, a comment or a cell in any of our languages. It is also a file's name.
const NAME: &str = "=\"a\" <u>, 'c' & $x [d] {e} `f` \\ \n-";

fn quoted(text: &str) -> String {
    shlex::try_quote(text).unwrap().into()
}

fn cell(text: &str) -> String {
    format!("\"{}\"", text.replace('"', "\"\""))
}

#[test]
fn names_pools_scenarios_and_headings_in_tables() {
    let (desk, name, safe) = (Desk::new(), cell(NAME), cell(&format!("'{NAME}")));
    desk.write("pool.csv", format!("name,recovery,hazard,pool\n{name},0.4,0.01,{name}"));
    desk.write("moves.csv", format!("scenario,name,spread_shift_bp\n{name},{name},1"));
    let book = format!("pool,attach,detach,years,rate,correlation,{name}\n{name},0,1,1,0,0,@x");
    let line = "quantrtl run cdo - --pool pool.csv --scenarios moves.csv --deltas deltas.csv";
    let out = desk.feed(line, &book).ends(0, "").out;
    let start = format!("pool,attach,detach,years,rate,correlation,{safe},scenario,");
    assert!(out.starts_with(&start) && out.contains(&format!("status\n{safe},0,1,1,0,0,'@x,{safe},")), "{out}");
    assert!(desk.read("deltas.csv").starts_with(&format!("row,scenario,name,delta\n1,{safe},{safe},")));
}

#[test]
fn a_book_in_a_report() {
    let (desk, file) = (Desk::new(), format!("{NAME}.csv"));
    desk.write(&file, "kind,spot,strike,years,rate,vol,</script><u>\nP,9,9,0,0,0.2,\n</pre><u>,9,9,1,0,0.2,");
    let study = "QUANTRTL_CACHE=cache quantrtl study crr --steps 4 --sweep format=f32 --synthesize none -o found";
    desk.shell(&format!("{study} {}", quoted(&file))).ends(1, "is not call or put");
    let page = desk.read("found/report.html");
    for shown in ["&lt;u&gt;, 'c' &amp; $x", "columns not read: &lt;/script&gt;", "kind `&lt;/pre&gt;&lt;u&gt;`"] {
        assert!(page.contains(shown), "{shown}");
    }
    assert!(!page.contains("<u>") && !page.contains("</script>"));
}

#[test]
fn keywords_and_comments_of_a_kernel_in_verilog_and_c() {
    let (desk, file) = (Desk::new(), format!("{NAME}.kernel"));
    let source = "map # */ ``` </script> \"\"\"\ninput wire, int, clk\nparam NULL = 2\nlet reg = max(wire, int)\n\
                  output module = min(reg, NULL), errno = -clk\n";
    desk.write(&file, source);
    let (file, dir) = (quoted(&file), quoted(NAME));
    desk.ok(&format!("quantrtl gen {file} --format e4m3 -o {dir} && quantrtl gen {file} --target c -o c"));
    let tools =
        "iverilog -o tb.vvp tb/map_tb.v rtl/*.v && vvp tb.vvp && cc -Werror -fsyntax-only -x c map.h ../c/map.c";
    assert!(desk.ok(&format!("cd {dir} && {tools}")).starts_with("PASS"));
    assert!(desk.read(&format!("{NAME}/datasheet.md")).contains("## Formula\n\n    map # */ ``` </script>"));
}
