// microtick: --host browser --html '<div id="box" style="width: 10px; height: 10px"></div>'
// A mutation in a frame callback is delivered before the next callback, and the resize after both.
const box = document.getElementById('box');
new MutationObserver(() => console.log('mutation')).observe(box, { attributes: true });
new ResizeObserver(([entry]) => console.log('resize', entry.contentRect.height)).observe(box);
setTimeout(() => {
  requestAnimationFrame(() => {
    box.style.height = '30px';
    console.log('frame 1');
  });
  requestAnimationFrame(() => console.log('frame 2'));
}, 200);
