//! Verdicts and hints follow from what happened, never from the text of a message.

use crate::run;

#[test]
fn only_a_real_assertion_fails_an_order() {
    let get_status = |code| run(&["explore", "--expect-one", "-e", code]).status;
    assert_eq!(get_status("console.error('Assertion failed: handled')"), 0);
    assert_eq!(get_status("console.assert(false)"), 1);
    assert_eq!(get_status("new Worker(URL.createObjectURL(new Blob(['console.assert(0)'])))"), 1);
}

#[test]
fn hints_ignore_imitated_messages() {
    for (real, imitation, hint) in [
        ("new FormData()", "throw ReferenceError('FormData is not defined')", "microtick does not"),
        ("eval('process')", "throw ReferenceError('process is not defined')", "only Node has"),
        (
            "document.querySelector('p').id",
            "document.querySelector('p'); throw Error('of null')",
            "--html",
        ),
    ] {
        let has_hint = |code| run(&["-e", code]).stderr.contains(hint);
        assert!(has_hint(real) && !has_hint(imitation), "{real}");
    }
}
