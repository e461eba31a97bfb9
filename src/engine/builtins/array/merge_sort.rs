//! A stable sort whose comparison may fail or contradict itself, which the standard one forbids.
//!
//! The collector does not see the items here, so the caller keeps them in a list as well.

/// Runs up to this long are sorted by binary insertion, which makes the fewest comparisons.
const MAX_INSERTION_SORT_LENGTH: usize = 24;
const MIN_SCANNED_ITEMS: usize = 8;

/// `precedes(later, earlier)` says whether an item must move in front of one that was before it.
pub(super) fn merge_sort<T: Copy, E>(
    items: &mut [T],
    precedes: &mut impl FnMut(T, T) -> Result<bool, E>,
) -> Result<(), E> {
    sort(items, &mut Vec::new(), precedes)
}

fn sort<T: Copy, E>(
    items: &mut [T],
    left: &mut Vec<T>,
    precedes: &mut impl FnMut(T, T) -> Result<bool, E>,
) -> Result<(), E> {
    if items.len() <= MAX_INSERTION_SORT_LENGTH {
        return insertion_sort(items, precedes);
    }
    let middle = items.len() / 2;
    sort(&mut items[..middle], left, precedes)?;
    sort(&mut items[middle..], left, precedes)?;
    if !precedes(items[middle], items[middle - 1])? {
        return Ok(());
    }
    left.clear();
    left.extend_from_slice(&items[..middle]);
    let (mut from_left, mut from_right) = (0, middle);
    while from_left < middle && from_right < items.len() {
        let takes_right = precedes(items[from_right], left[from_left])?;
        items[from_left + from_right - middle] =
            if takes_right { items[from_right] } else { left[from_left] };
        from_right += usize::from(takes_right);
        from_left += usize::from(!takes_right);
    }
    items[from_left + from_right - middle..from_right].copy_from_slice(&left[from_left..]);
    Ok(())
}

/// Finds the leading run first, so sorted and reversed input take one comparison an item. Short
/// arrays get the calls that V8 makes, in its order, which shows when a comparator prints.
fn insertion_sort<T: Copy, E>(
    items: &mut [T],
    precedes: &mut impl FnMut(T, T) -> Result<bool, E>,
) -> Result<(), E> {
    let mut run = 1;
    if items.len() >= MIN_SCANNED_ITEMS {
        let descends = precedes(items[1], items[0])?;
        run = 2;
        while run < items.len() && precedes(items[run], items[run - 1])? == descends {
            run += 1;
        }
        if descends {
            items[..run].reverse();
        }
    }
    for next in run..items.len() {
        let item = items[next];
        let (mut low, mut high) = (0, next);
        while low < high {
            let middle = (low + high) / 2;
            if precedes(item, items[middle])? {
                high = middle;
            } else {
                low = middle + 1;
            }
        }
        items.copy_within(low..next, low + 1);
        items[low] = item;
    }
    Ok(())
}
