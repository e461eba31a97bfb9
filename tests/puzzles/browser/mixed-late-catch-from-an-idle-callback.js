// microtick: --host browser
// A catch that is attached in an idle callback gives rejectionhandled in a later task.
const broken = Promise.reject('lost');
onunhandledrejection = (event) => {
  event.preventDefault();
  console.log('unhandled');
  requestIdleCallback(() => {
    broken.catch((reason) => console.log('caught', reason));
    console.log('idle');
  });
};
onrejectionhandled = ({ promise }) => console.log('handled', promise === broken);
