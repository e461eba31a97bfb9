//! Evaluating one entry: objects that look like blocks, top-level `await`, and `_`.

use std::rc::Rc;

use crate::engine::HeapSlot;
use crate::engine::{Attributes, IntoKey, PromiseState, Value, Vm, trace_fields};
use crate::host::agent::Stream;
use crate::host::console::{self, InspectOptions};
use crate::runtime::{Outcome, Session};
use crate::source::{Source, SourceFormat, SourceText};
use crate::syntax::{self, Goal};

/// What we last put in `_`. If it holds anything else, the user has taken the name.
#[derive(Default)]
struct LastValue(HeapSlot<Option<Value>>);

trace_fields!(LastValue { 0 });

/// Whether a REPL entry ends too early, so that more lines could complete it.
pub fn is_incomplete(entry: &str) -> bool {
    let ends_early = |text: String| {
        syntax::parse(text.into(), Goal::ReplEntry)
            .is_err_and(|error| error.kind == syntax::SyntaxErrorKind::Incomplete)
    };
    // `{ a: 1, b:` is the start of an object, and of no block.
    let starts_object = || {
        entry.trim_start().starts_with('{')
            && !is_valid(entry)
            && !is_valid(&format!("({entry}\n)"))
    };
    ends_early(entry.into()) || starts_object() && ends_early(format!("({entry}"))
}

fn is_valid(text: &str) -> bool {
    syntax::parse(text.into(), Goal::ReplEntry).is_ok()
}

impl Source {
    /// The text as a REPL runs it. `{ a: 1 }` is meant as an object, though it would parse as a block.
    pub fn entry_text(&self) -> Rc<str> {
        let braced =
            Some(self.text.trim()).filter(|text| text.starts_with('{') && text.ends_with('}'));
        let object = braced.map(|text| format!("({text})")).filter(|text| is_valid(text));
        object.map_or_else(|| Rc::clone(&self.text), Rc::from)
    }
}

impl Session {
    /// Runs a REPL entry as one task, and prints its value. An entry that awaits runs the event
    /// loop until it has one; other tasks are left for [`Self::run_until`].
    pub fn evaluate(&mut self, entry: &Source) -> Outcome {
        self.evaluate_entry(entry, true)
    }

    pub(super) fn evaluate_entry(&mut self, entry: &Source, may_run_loop: bool) -> Outcome {
        self.enter(|vm, agent| {
            let source = SourceText::new(&entry.name, entry.entry_text());
            let script = match vm.load_script(source, SourceFormat::ReplEntry) {
                Ok(script) => script,
                Err(error) => {
                    agent.report_syntax_error(*error);
                    return Ok(());
                }
            };
            let mut result = agent.driver.run_entry(vm, agent, &script)?;
            if let Some(promise) = result.filter(|_| script.is_async()).and_then(Value::as_promise)
            {
                let is_settled = || !matches!(promise.state(), PromiseState::Pending);
                if may_run_loop && !is_settled() {
                    agent.driver.run_until(vm, agent, &is_settled)?;
                }
                result = match promise.state() {
                    PromiseState::Fulfilled(value) => Some(value),
                    PromiseState::Pending => Some(promise.into()),
                    PromiseState::Rejected(_) => None,
                };
            }
            let Some(value) = result else { return Ok(()) };
            store_last_value(vm, value);
            let options = InspectOptions {
                colors: agent.output.has_colors(Stream::Out),
                ..Default::default()
            };
            let text = console::inspect(vm, value, options);
            if let Some(text) = agent.report_if_thrown(vm, text)? {
                agent.output.write(Stream::Out, &(text + "\n"));
            }
            Ok(())
        })
    }
}

fn store_last_value(vm: &Vm, value: Value) {
    let (global, key, last) = (vm.global_object(), "_".into_key(vm), vm.get_state::<LastValue>());
    let is_own_accessor = match global.ordinary_get_own_property(vm, key) {
        Some(own) => own.attributes == Attributes::HIDDEN && own.value() == last.0.get(),
        None => global.ordinary_is_extensible(),
    };
    last.0.set(is_own_accessor.then_some(value));
    if is_own_accessor {
        global.put_direct(vm, key, value, Attributes::HIDDEN);
    }
}
