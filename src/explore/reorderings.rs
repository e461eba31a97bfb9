//! Which callbacks changed places between the usual run and another.

use foldhash::HashSet;

use crate::event_loop::Ran;

/// Each task that overtook another, with that other, in order. `None` is the end of a run.
pub fn find_reorderings<'a>(
    usual: &'a [Ran],
    other: &'a [Ran],
) -> impl Iterator<Item = [Option<&'a Ran>; 2]> {
    let mut unstarted: HashSet<u64> = other.iter().map(|task| task.id).collect();
    let (mut done, mut expected) = (HashSet::default(), usual.iter().peekable());
    other.iter().map(Some).chain([None]).filter_map(move |task| {
        while expected.next_if(|next| done.contains(&next.id)).is_some() {}
        let next = expected.peek().copied();
        // One that never runs is overtaken only once.
        done.extend(next.map(|next| next.id).filter(|id| !unstarted.contains(id)));
        if let Some(task) = task {
            unstarted.remove(&task.id);
            done.insert(task.id);
        }
        (task.map(|it| it.id) != next.map(|it| it.id)).then_some([task, next])
    })
}
