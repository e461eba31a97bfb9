// microtick: --host browser --html '<div id="spacer" style="height: 5000px"></div><div id="box" style="height: 10px"></div>'
// Shrinking a spacer gives a resize in the frame, and an intersection in a later task.
const [spacer, box] = ['spacer', 'box'].map((id) => document.getElementById(id));
new IntersectionObserver(([entry]) => console.log('intersecting', entry.isIntersecting)).observe(box);
new ResizeObserver(([entry]) => {
  console.log('resize', entry.contentRect.height);
  queueMicrotask(() => console.log('microtask'));
}).observe(spacer);
setTimeout(() => (spacer.style.height = '20px'), 200);
