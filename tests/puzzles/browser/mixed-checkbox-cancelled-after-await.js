// microtick: --host browser --html '<input id="box" type="checkbox">' --click '#box 120ms'
// Cancelling after an await is in time for a real click, and too late for a scripted one.
const box = document.getElementById('box');
box.onclick = async (event) => {
  console.log('click', box.checked);
  await null;
  event.preventDefault();
  setTimeout(() => console.log('afterwards', box.checked));
};
box.onchange = () => console.log('change');
box.click();
