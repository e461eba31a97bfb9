//! `alert`, `confirm` and `prompt`. There is no user to ask, so each prints its message and gives
//! what pressing OK would.

use crate::engine::{Completion, Member, Vm};
use crate::host::agent::Stream;
use crate::host::console;
use crate::host::web::idl::{Args, members};

pub const GLOBALS: &[Member] = members!("Window" for () {
    fn alert(0) = |vm, _, args| show(vm, args);
    fn confirm(0) = |vm, _, args| show(vm, args).map(|()| true);
    fn prompt(0) = |vm, _, args| {
        show(vm, args)?;
        Ok(args.optional_text(vm, 1)?.unwrap_or_default())
    };
});

fn show(vm: &mut Vm, args: Args<'_>) -> Completion<()> {
    let message = if args.args().is_empty() { String::new() } else { args.text(vm, 0)? };
    console::write(vm, Stream::Out, &(message + "\n"));
    Ok(())
}
