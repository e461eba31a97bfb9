//! The globals that test262 asks of a host, as far as our subset uses them:
//! <https://github.com/tc39/test262/blob/main/INTERPRETING.md#host-defined-functions>

use super::agent::{Agent, Stream};
use crate::engine::builtins::ArrayBuffer;
use crate::engine::{Call, Completion, Intrinsic, Member, Value, Vm};
use crate::source::{SourceFormat, SourceText};

pub const GLOBALS: &[Member] =
    &[Member::method("print", 1, print), Member::intrinsic("$262", &API)];

static API: Intrinsic = Intrinsic::object(&[
    Member::method("detachArrayBuffer", 1, detach_array_buffer),
    Member::method("evalScript", 1, eval_script),
    Member::method("gc", 0, collect_garbage),
    Member::computed("global", |vm| vm.global_object().into()),
]);

fn print(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let text = call.arg(0).to_string(vm)?;
    Agent::from_vm(vm).write_output(Stream::Out, &format!("{text}\n"));
    Ok(Value::UNDEFINED)
}

fn detach_array_buffer(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let buffer = call.arg(0).downcast::<ArrayBuffer>();
    buffer.ok_or_else(|| vm.type_error("Only an ArrayBuffer can be detached"))?.detach(vm);
    Ok(Value::NULL)
}

fn eval_script(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let text = call.arg(0).to_string(vm)?.to_string();
    let script = vm.load_script(SourceText::new("evalScript", text.into()), SourceFormat::Script);
    vm.run(&script.map_err(|failure| vm.syntax_error(failure.error.message))?)
}

fn collect_garbage(vm: &mut Vm, _: Call<'_>) -> Completion<Value> {
    vm.collect_garbage();
    Ok(Value::UNDEFINED)
}
