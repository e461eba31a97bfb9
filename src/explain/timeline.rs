//! The run as a series of segments: a job, and the events while it was the one running.

use std::hash::{BuildHasher, Hash, Hasher};
use std::mem::discriminant;
use std::ops::Range;

use super::Explanation;
use crate::trace::{Event, JobId, Phase};

pub struct Segment {
    pub kind: SegmentKind,
    pub events: Range<usize>,
}

#[derive(Clone, Copy)]
pub enum SegmentKind {
    Starts(JobId),
    /// A task goes on after some of its microtasks, as it does between two listeners.
    Continues(JobId),
    Phase(Phase),
}

impl Explanation {
    pub(super) fn list_segments(&self) -> Vec<Segment> {
        let (mut segments, mut task) = (Vec::<Segment>::new(), 0);
        let mut is_open = false;
        for (moment, event) in self.record.events.iter().enumerate() {
            let kind = match *event {
                Event::Started(job) => {
                    task = self.index.jobs[job].task;
                    Some(SegmentKind::Starts(job))
                }
                Event::Phase(phase) => Some(SegmentKind::Phase(phase)),
                // The scenario's tasks are scheduled before the script starts.
                Event::Scheduled(_) if segments.is_empty() => None,
                _ if !is_open && is_visible(event, false) => Some(SegmentKind::Continues(task)),
                _ => None,
            };
            is_open = kind.map_or(is_open && !matches!(event, Event::Ended(_)), |kind| {
                !matches!(kind, SegmentKind::Phase(_))
            });
            segments.extend(kind.map(|kind| Segment { kind, events: moment..moment }));
            if let Some(segment) = segments.last_mut().filter(|_| is_open) {
                segment.events.end = moment + 1;
            }
        }
        // The loop may have ended in a phase with nothing to run.
        segments.pop_if(
            |segment| matches!(segment.kind, SegmentKind::Phase(phase) if phase != Phase::Paint),
        );
        segments
    }

    /// Equal for segments that do the same things at the same locations.
    pub(super) fn compute_segment_signature(&self, segment: &Segment) -> u64 {
        let mut hasher = foldhash::fast::FixedState::default().build_hasher();
        match segment.kind {
            SegmentKind::Starts(job) | SegmentKind::Continues(job) => {
                self.record.jobs[job].site.hash(&mut hasher)
            }
            SegmentKind::Phase(phase) => discriminant(&phase).hash(&mut hasher),
        }
        let visible_events = self.record.events[segment.events.clone()]
            .iter()
            .filter(|event| is_visible(event, false));
        visible_events.for_each(|event| compute_event_signature(event).hash(&mut hasher));
        hasher.finish()
    }
}

pub fn compute_event_signature(event: &Event) -> impl Hash + PartialEq + use<> {
    (discriminant(event), event.site())
}

/// Whether the text has a row for it. A task that the host queues when its time comes has none.
pub fn is_visible(event: &Event, is_verbose: bool) -> bool {
    match event {
        Event::Queued(_, site) => site.0 != 0,
        Event::Scheduled(_) | Event::Cancelled(..) | Event::Printed { .. } => true,
        Event::Called { .. } | Event::Returned | Event::CallbackAdded { .. } => is_verbose,
        _ => false,
    }
}
