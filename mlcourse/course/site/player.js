// Plays a recorded explorer. stage.js comes before this file.
const NEAR = 12; // frames fetched ahead of each move
let pictureHasCome;
const firstPicture = new Promise((resolve) => (pictureHasCome = resolve));

function play(whole) {
  const folder = whole.dataset.recording;
  const recording = window.recordings[folder.split("/").at(-1)];
  const make = (tag, properties, ...children) => {
    const made = Object.assign(document.createElement(tag), properties);
    made.append(...children);
    return made;
  };
  const [bar, screen] = [make("div", { className: "mlcourse-controls" }), make("div")];
  whole.replaceChildren(bar, screen);
  const stage = makeStage(screen, recording, () => whole);
  if (recording.needsJupyter) whole.append(make("small", {}, "In Jupyter, this picture has more controls."));

  let [sample, lastMoved] = [0, 0];
  const inputs = recording.controls.map(({ label, slider, options, start }, number) => {
    const input = slider
      ? make("input", { type: "range", min: 0, max: options.length - 1 })
      : make("select", {}, ...options.map((text, value) => make("option", { value }, text)));
    input.value = start;
    input.readout = make("span", { className: "readout" });
    input.setAttribute("aria-label", label);
    input.oninput = () => {
      lastMoved = number;
      show();
    };
    bar.append(make("label", {}, label, input, ...(slider ? [input.readout] : [])));
    return input;
  });
  const button = (text, act) => {
    const onclick = () => {
      act();
      show();
    };
    bar.append(make("button", { onclick }, text));
  };
  const key = () => inputs.map((input) => Number(input.value));
  // More samples are recorded where the lesson asks the reader to draw many.
  const samplesAt = (place) => recording.samplesAt[place] ?? recording.samples;
  const stateAt = (place, ahead = 0) => [(sample + ahead) % samplesAt(place), ...place];
  const counter = make("span", { className: "counter" });
  if (recording.samples > 1) {
    button("New sample", () => ([sample] = stateAt(key(), 1)));
    bar.append(counter);
  }
  button("Reset", () => {
    inputs.forEach((input, number) => (input.value = recording.controls[number].start));
    sample = 0;
  });

  const loads = new Map();
  const load = (state) => {
    if (!loads.has(`${state}`)) {
      const [file, caption, ...unused] = recording.frames[state];
      const address = `${folder}/${file}.webp`;
      const failed = () => void loads.delete(`${state}`);
      loads.set(`${state}`, loadFrame({ address, caption, unused }).catch(failed));
    }
    return loads.get(`${state}`);
  };
  let seen = false; // only the opening picture is fetched, until the explorer comes into view
  async function show() {
    const state = stateAt(key());
    counter.textContent = `sample ${state[0] + 1} of ${samplesAt(key())}`;
    inputs.forEach((input, number) => {
      input.readout.textContent = recording.controls[number].options[input.value];
      input.setAttribute("aria-valuetext", input.readout.textContent);
    });
    stage.wait(true);
    const frame = await load(state);
    if (`${state}` !== `${stateAt(key())}`) return; // a control has moved again
    stage.wait(false);
    pictureHasCome();
    stage.notice.textContent = frame ? "" : "This picture did not arrive. Check your connection.";
    if (!frame) return;
    stage.show(frame);
    inputs.forEach((input, number) => (input.disabled = frame.unused.includes(number)));
    if (!seen) return;
    const sizes = recording.controls.map(({ options }) => options.length);
    for (const near of neighbours(key(), sizes, lastMoved).slice(0, NEAR)) load(stateAt(near));
    load(stateAt(key(), 1));
  }
  new IntersectionObserver((entries) => {
    seen ||= entries.at(-1).isIntersecting;
    show();
  }).observe(whole);
}

addEventListener("DOMContentLoaded", () => {
  const explorers = document.querySelectorAll("[data-recording]");
  explorers.forEach(play);
  if (!explorers.length) pictureHasCome();
});
