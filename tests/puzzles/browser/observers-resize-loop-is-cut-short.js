// microtick: --host browser --html '<div id="box" style="width:10px;height:10px"></div>'
// An observer that resizes its own target hears of that only in the next frame, after a loop error.
const box = document.getElementById('box');
window.addEventListener('error', (event) => console.log(event.message));
new ResizeObserver(([{ contentRect }]) => {
  console.log('width', contentRect.width);
  if (contentRect.width < 20) {
    box.style.width = '20px';
    requestAnimationFrame(() => console.log('next frame'));
  }
}).observe(box);
console.log(JSON.stringify(box.getBoundingClientRect()));
