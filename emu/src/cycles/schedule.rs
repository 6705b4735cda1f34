//! The order in which words are computed. Operations that can run as one step are kept together.

use std::collections::{BTreeMap, HashMap, HashSet, VecDeque};

use super::alu::Alu;
use super::graph::{Graph, Op, Word};

/// What operations must have in common to run as one step.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    /// Machine code, or operations on arrays. Either is quickest with few words live.
    Any(usize),
    Alu(usize, Alu),
    /// Into a space, from that of the first argument.
    Join(usize, usize),
    Cell(usize),
    Other,
    Write(usize),
}

/// The operations that `roots` need within a cycle, each after its arguments, and writes to memories last.
pub(super) fn order(graph: &Graph, roots: &[Word], native: bool) -> Vec<Word> {
    let mut users: HashMap<Word, Vec<Word>> = HashMap::new();
    let mut waits = BTreeMap::new();
    let mut found: Vec<_> = roots.iter().filter_map(|&root| maker(graph, root)).collect();
    while let Some(word) = found.pop() {
        waits.entry(word).or_insert_with(|| {
            let before = found.len();
            found.extend(makers(graph, word).inspect(|&maker| users.entry(maker).or_default().push(word)));
            found.len() - before
        });
    }

    let kind = |word: Word| match graph[word].op {
        Op::Write(_) => Kind::Write(graph[word].space),
        _ if native && graph[word].is_native() => Kind::Any(0),
        Op::Alu(..) if graph[word].space > 0 => Kind::Any(graph[word].space),
        Op::Alu(alu, ..) => Kind::Alu(graph[word].space, alu),
        Op::Join(_) => Kind::Join(graph[word].space, graph[graph[word].args[0]].space),
        Op::Cell(_) => Kind::Cell(graph[word].space),
        _ => Kind::Other,
    };
    let mut ready: BTreeMap<Kind, VecDeque<Word>> = BTreeMap::new();
    for (&word, _) in waits.iter().filter(|&(_, &waits)| waits == 0) {
        ready.entry(kind(word)).or_default().push_back(word);
    }
    let mut order = Vec::new();
    let urgency = |kind: Kind, count| (!matches!(kind, Kind::Write(_)), !matches!(kind, Kind::Cell(_)), count);
    while let Some((&chosen, _)) = ready.iter().max_by_key(|&(&kind, words)| urgency(kind, words.len())) {
        let mut run = Vec::new();
        while let Some(word) = ready.get_mut(&chosen).and_then(VecDeque::pop_front) {
            run.push(word);
            for user in users.remove(&word).unwrap_or_default() {
                if *waits.entry(user).and_modify(|waits| *waits -= 1).or_default() == 0 {
                    ready.entry(kind(user)).or_default().push_back(user);
                }
            }
        }
        ready.remove(&chosen);
        order.extend(if matches!(chosen, Kind::Any(_)) { depth_first(graph, run) } else { run });
    }
    order
}

/// Puts each operation of `run` just before the first that reads it, so that few words are live at once.
fn depth_first(graph: &Graph, mut run: Vec<Word>) -> Vec<Word> {
    let mut unplaced: HashSet<Word> = run.iter().copied().collect();
    let read: HashSet<Word> = run.iter().flat_map(|&word| makers(graph, word)).collect();
    run.retain(|word| !read.contains(word));
    run.sort_unstable_by_key(|&word| std::cmp::Reverse(word));
    let (mut stack, mut order) = (run, Vec::new());
    while let Some(&word) = stack.last() {
        match makers(graph, word).find(|maker| unplaced.remove(maker)) {
            Some(maker) => stack.push(maker),
            None => order.extend(stack.pop()),
        }
    }
    order
}

fn makers(graph: &Graph, word: Word) -> impl Iterator<Item = Word> {
    graph[word].args.iter().filter_map(|&arg| maker(graph, arg))
}

/// The operation that gives `word` its value in this cycle. The past needs none.
fn maker(graph: &Graph, word: Word) -> Option<Word> {
    match graph[word].op {
        Op::Past(_) => None,
        Op::Result(_) => Some(graph[word].args[0]),
        _ => Some(word),
    }
}
