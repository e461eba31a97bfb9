//! What the scenario's user does: clicks, and hiding and showing the tab.

use std::time::Duration;

use super::{dom, rendering};
use crate::engine::{Completion, Value, Vm};
use crate::event_loop::{Steps, Task};
use crate::host::agent::{Agent, Stream, UserInput};
use crate::trace::{Site, TaskKind, TaskOrigin};

static CLICK: Steps = Steps { kind: TaskKind::Input, run: click, is_cancelled: |_| false };
static SET_HIDDEN: Steps =
    Steps { kind: TaskKind::Visibility, run: set_hidden, is_cancelled: |_| false };

pub fn schedule(vm: &Vm, agent: &Agent, input: &UserInput, delay: Duration) {
    let (steps, data) = match input {
        UserInput::Click(selector) => (&CLICK, vm.new_string(selector).into()),
        UserInput::HideTab => (&SET_HIDDEN, Value::TRUE),
        UserInput::ShowTab => (&SET_HIDDEN, Value::FALSE),
    };
    let id = agent.event_loop.queue_after(delay, Task { steps, data, site: Site::default() });
    agent.event_loop.annotate_task(id, |job| job.origin = TaskOrigin::Scenario);
}

fn click(vm: &mut Vm, selector: Value) -> Completion<()> {
    let selector = selector.to_display_string(vm);
    let problem = match dom::find(vm, &selector)? {
        Ok(Some(element)) => {
            return dom::dispatch_user_click(vm, element).map(|()| rendering::prioritize_frame(vm));
        }
        Ok(None) => "no element matches it".into(),
        Err(problem) => problem,
    };
    Agent::from_vm(vm).write_output(
        Stream::Error,
        &format!("Warning: cannot click on '{selector}': {problem}\n"),
    );
    Ok(())
}

fn set_hidden(vm: &mut Vm, is_hidden: Value) -> Completion<()> {
    rendering::set_paused(vm, is_hidden.to_boolean());
    dom::set_hidden(vm, is_hidden.to_boolean())
}
