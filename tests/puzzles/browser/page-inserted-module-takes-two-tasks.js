// microtick: --host browser
// An inserted module script runs after a zero timer that is set just after it, but before that timer's own.
setTimeout(() => {
  const script = document.createElement('script');
  script.type = 'module';
  script.textContent = "console.log('module')";
  document.body.append(script);
  setTimeout(() => {
    console.log('timer');
    setTimeout(() => console.log('nested timer'), 0);
  }, 0);
}, 80);
