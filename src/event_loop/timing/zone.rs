//! What is known about some time variables whose exact times are not: for each pair, how much later one
//! can be than the other. This is a difference-bound matrix, kept closed, so that whether one more
//! bound can hold is a single look-up.

/// An index into a [`Zone`].
pub type TimeVariable = usize;

/// Times are nanoseconds, as floats so that "no bound" needs no special case.
#[derive(Clone)]
pub struct Zone {
    size: usize,
    /// Row `a`, column `b`: the upper bound of `a - b`.
    bounds: Vec<f64>,
}

impl Zone {
    /// This many time variables, all at the same time.
    pub fn new(size: usize) -> Self {
        Zone { size, bounds: vec![0.0; size * size] }
    }

    /// Adds a time variable after the others, from `min_offset` to `max_offset` later than `base`.
    pub fn push(&mut self, base: TimeVariable, min_offset: f64, max_offset: f64) {
        let mut bounds = Vec::with_capacity((self.size + 1).pow(2));
        for row in self.bounds.chunks(self.size) {
            bounds.extend_from_slice(row);
            bounds.push(0.0);
        }
        self.size += 1;
        bounds.resize(self.size * self.size, 0.0);
        self.bounds = bounds;
        self.assign(self.size - 1, base, min_offset, max_offset);
    }

    /// What it implied about the others stays known. Later time variables move down by one.
    pub fn remove(&mut self, variable: TimeVariable) {
        let rows = self.bounds.chunks(self.size).enumerate().filter(|&(row, _)| row != variable);
        self.bounds = rows.flat_map(|(_, row)| [&row[..variable], &row[variable + 1..]]).fold(
            Vec::with_capacity(self.bounds.len()),
            |mut bounds, part| {
                bounds.extend_from_slice(part);
                bounds
            },
        );
        self.size -= 1;
    }

    /// Makes `variable` from `min_offset` to `max_offset` later than `base`, which may be itself.
    pub fn assign(
        &mut self,
        variable: TimeVariable,
        base: TimeVariable,
        min_offset: f64,
        max_offset: f64,
    ) {
        for other in (0..self.size).filter(|&other| other != variable) {
            self.bounds[variable * self.size + other] =
                self.get_upper_bound(base, other) + max_offset;
            self.bounds[other * self.size + variable] =
                self.get_upper_bound(other, base) - min_offset;
        }
    }

    /// Whether `a <= b + slack` can hold.
    pub fn allows(&self, a: TimeVariable, b: TimeVariable, slack: f64) -> bool {
        self.get_upper_bound(b, a) + slack >= 0.0
    }

    /// Learns that `a <= b + slack`, unless that contradicts what is known.
    pub fn require(&mut self, a: TimeVariable, b: TimeVariable, slack: f64) {
        if slack >= self.get_upper_bound(a, b) || !self.allows(a, b, slack) {
            return;
        }
        let from_b = self.bounds[b * self.size..][..self.size].to_vec();
        for row in self.bounds.chunks_mut(self.size) {
            let to_b = row[a] + slack;
            if to_b < row[b] {
                row.iter_mut()
                    .zip(&from_b)
                    .for_each(|(bound, rest)| *bound = bound.min(to_b + rest));
            }
        }
    }

    /// Keeps what is true in both.
    pub fn widen(&mut self, other: &Zone) {
        self.bounds.iter_mut().zip(&other.bounds).for_each(|(own, &other)| *own = own.max(other));
    }

    /// The bound between each pair of `variables`.
    pub fn list_bounds(&self, variables: &[TimeVariable]) -> impl Iterator<Item = f64> {
        variables
            .iter()
            .flat_map(move |&a| variables.iter().map(move |&b| self.get_upper_bound(a, b)))
    }

    fn get_upper_bound(&self, a: TimeVariable, b: TimeVariable) -> f64 {
        self.bounds[a * self.size + b]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn implied_bound_survives_removal() {
        let mut zone = Zone::new(1);
        zone.push(0, 0.0, 10.0);
        zone.push(1, 5.0, 5.0);
        zone.push(0, 8.0, 8.0);
        assert!(zone.allows(2, 3, 0.0));

        zone.require(3, 1, 0.0);
        zone.remove(1);
        // The first was at 8 or later, so the second is at 13 or later.
        assert!(!zone.allows(1, 2, 4.0) && zone.allows(1, 2, 5.0));
    }
}
