//! From a search's results to the orders that it reports.

use foldhash::HashSet;

use super::execution::{Execution, Job};
use super::results::ResultSet;
use super::runner::Runner;
use super::strategy::{Guide, Strategy};
use super::{CodeLocation, Order};

/// Finding an order's conflicts takes another run, and shrinking its schedule several.
const MAX_DESCRIBED_ORDERS: usize = 24;
const MAX_SHRUNK_ORDERS: usize = 8;
const MAX_SHRINKING_RUNS: usize = 200;

/// The usual one first. Results that differ only in which functions are left waiting are one order,
/// unless one of them hangs.
pub fn list_orders(runner: &mut Runner<'_>, results: &ResultSet, program_hash: u16) -> Vec<Order> {
    let mut seen = HashSet::default();
    let with_hangs = results.executions.iter().zip(results.find_hangs());
    let distinct =
        with_hangs.filter(|(it, hangs)| seen.insert((it.hash_visible_result(), hangs.clone())));
    let (mut failure_count, mut orders) = (0, Vec::new());
    for (index, (execution, hanging_awaits)) in distinct.enumerate() {
        let has_failed = execution.order.has_failed() || !hanging_awaits.is_empty();
        failure_count += usize::from(has_failed);
        let rank = if has_failed { failure_count } else { index };
        let shrunk =
            (has_failed && rank <= MAX_SHRUNK_ORDERS).then(|| shrink(runner, execution)).flatten();
        let execution = shrunk.as_ref().unwrap_or(execution);
        orders.push(match index > 0 && rank <= MAX_DESCRIBED_ORDERS {
            true => describe_order(runner, execution, hanging_awaits, program_hash),
            false => finish_order(execution, hanging_awaits, program_hash),
        });
    }
    orders
}

/// Runs `execution` again, to find the conflicts behind its races.
pub fn describe_order(
    runner: &Runner<'_>,
    execution: &Execution,
    hanging_awaits: Vec<CodeLocation>,
    program_hash: u16,
) -> Order {
    let job = Job { describes_races: true, ..execution.create_replay().with_accesses() };
    let Order { upsets, conflicts, .. } = runner.repeat(job).order;
    Order { upsets, conflicts, ..finish_order(execution, hanging_awaits, program_hash) }
}

fn finish_order(
    execution: &Execution,
    hanging_awaits: Vec<CodeLocation>,
    program_hash: u16,
) -> Order {
    let mut order = Order { hanging_awaits, ..execution.order.clone() };
    order.schedule.set_checksum(program_hash, &execution.log.choice_points);
    order
}

/// An execution with the same result, from which no one departure can be removed. `None` if none
/// could be removed from `original`.
fn shrink(runner: &mut Runner<'_>, original: &Execution) -> Option<Execution> {
    let (mut best, mut attempts) = (None::<Execution>, 0..MAX_SHRINKING_RUNS);
    let (mut keys, result_hash) = (original.log.departure_keys.clone(), original.hash_result());
    // Delta debugging: removes ever shorter runs of departures.
    let mut chunk_size = (keys.len() / 2).max(1);
    while keys.len() > 1 {
        let mut start = 0;
        while start < keys.len() && attempts.next().is_some() {
            let kept =
                [&keys[..start], keys.get(start + chunk_size..).unwrap_or_default()].concat();
            let guide = Guide::new(&kept, &original.log.alternatives, false);
            let Some(execution) = runner.run(Job::new(&original.setup, Strategy::Guide(guide)))
            else {
                return best;
            };
            let departure_count = best.as_ref().unwrap_or(original).log.departures.len();
            if execution.hash_result() == result_hash
                && execution.log.departures.len() < departure_count
            {
                keys = execution.log.departure_keys.clone();
                best = Some(execution);
            } else {
                start += chunk_size;
            }
        }
        if chunk_size == 1 {
            break;
        }
        chunk_size /= 2;
    }
    best
}
