//! The map of active timers. Ids are handed out in order, so it is a sorted vector, which stays in
//! the cache where a hash table of many timers does not.

use crate::engine::{Trace, trace_owned_fields};

const MIN_SWEEP_LENGTH: usize = 32;

pub struct ActiveTimers<T> {
    /// A removed timer leaves `None` until those are the majority.
    entries: Vec<(i32, Option<T>)>,
    len: usize,
    last_id: i32,
}

impl<T> ActiveTimers<T> {
    pub fn skip_ids(&mut self, count: i32) {
        self.last_id += count;
    }

    /// The next id that is not in use. After `i32::MAX` they start again.
    pub fn next_id(&mut self) -> i32 {
        loop {
            self.last_id = self.last_id.checked_add(1).unwrap_or(1);
            if self.find_index(self.last_id).ok().is_none_or(|at| self.entries[at].1.is_none()) {
                return self.last_id;
            }
        }
    }

    /// `id` comes from [`Self::next_id`].
    pub fn insert(&mut self, id: i32, timer: T) {
        if self.entries.len() >= 2 * self.len + MIN_SWEEP_LENGTH {
            self.entries.retain(|(_, timer)| timer.is_some());
        }
        match self.find_index(id) {
            Ok(at) => self.entries[at].1 = Some(timer),
            Err(at) => self.entries.insert(at, (id, Some(timer))),
        }
        self.len += 1;
    }

    pub fn remove(&mut self, id: i32) -> Option<T> {
        let at = self.find_index(id).ok()?;
        self.entries[at].1.take().inspect(|_| self.len -= 1)
    }

    #[inline]
    fn find_index(&self, id: i32) -> Result<usize, usize> {
        let Some(&(last, _)) = self.entries.last().filter(|&&(last, _)| last >= id) else {
            return Err(self.entries.len());
        };
        // There are no gaps among the ids since the last sweep.
        let estimate = (self.entries.len() - 1).saturating_sub(last.abs_diff(id) as usize);
        if self.entries[estimate].0 == id {
            return Ok(estimate);
        }
        self.entries.binary_search_by_key(&id, |&(id, _)| id)
    }
}

impl<T> Default for ActiveTimers<T> {
    fn default() -> Self {
        Self { entries: Vec::new(), len: 0, last_id: 0 }
    }
}

trace_owned_fields!([T: Trace] ActiveTimers<T> { entries, len, last_id });

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn agrees_with_a_set_while_ids_wrap_around() {
        let (mut timers, mut expected) = (ActiveTimers::default(), BTreeSet::new());
        let mut provided = Vec::new();
        for iteration in 0..2000 {
            if iteration == 500 {
                timers.last_id = i32::MAX - 500;
            }
            let id = timers.next_id();
            assert!(id > 0 && expected.insert(id), "{id} is in use");
            timers.insert(id, id);
            provided.push(id);
            for old in [
                provided[iteration * 7919 % 1009 % provided.len()],
                provided[iteration - iteration % 2],
                -1,
            ] {
                assert_eq!(timers.remove(old), expected.take(&old));
            }
        }
    }
}
