// The picture and its caption, in JupyterLab and on the web site.
const NARROW = 620; // pixels; in less room a whole picture's words would be too small to read

// `pieces` are the picture's panels and legend entries (see pieces.py), which a narrow stage stacks.
// `frameOf()` gives the element that holds both the controls and the stage.
function makeStage(el, { alt, width, height, pieces }, frameOf) {
  const make = (tag, properties) => Object.assign(document.createElement(tag), properties);
  const image = make("img", { alt, width, height, draggable: false, decoding: "sync" });
  const picture = make("div", { className: "mlcourse-picture" });
  const enlarge = make("button", { textContent: "Fill the screen", type: "button" });
  const [caption, notice] = [make("p"), make("div", { className: "mlcourse-notice" })];
  caption.setAttribute("aria-live", "polite");
  notice.setAttribute("role", "status");
  el.classList.add("mlcourse-screen");
  el.style.setProperty("--width", `${width}px`);
  el.style.setProperty("--shape", width / height);
  enlarge.hidden = !document.fullscreenEnabled;
  enlarge.onclick = () => {
    frameOf().onfullscreenchange = () => {
      enlarge.textContent = document.fullscreenElement ? "Back to the page" : "Fill the screen";
    };
    document.fullscreenElement ? document.exitFullscreen() : frameOf().requestFullscreen();
  };

  const parts = pieces.map(([left, top, right, bottom]) => {
    const [canvas, across, down] = [make("canvas"), right - left, bottom - top];
    canvas.style.cssText = `width: ${across * width}px; aspect-ratio: ${across * width} / ${down * height}`;
    canvas.setAttribute("aria-hidden", "true");
    return { canvas, left, top, across, down };
  });
  // Legend entries are the pieces below the first panel. They share rows, and each panel has its own.
  const tallest = parts.reduce((a, b) => (b.down > a.down ? b : a), parts[0]);
  const isEntry = (part) => part.top > tallest.top;
  const key = make("div");
  key.append(...parts.filter(isEntry).map((part) => part.canvas));
  picture.append(image, ...parts.filter((part) => !isEntry(part)).map((part) => part.canvas), key);
  el.append(picture, enlarge, caption, notice);

  let [shown, stacked] = [null, false];
  const paintParts = () => {
    if (!stacked || !shown) return;
    const { naturalWidth: w, naturalHeight: h } = shown.image;
    for (const { canvas, left, top, across, down } of parts) {
      const box = [left * w, top * h, across * w, down * h].map(Math.round);
      [canvas.width, canvas.height] = box.slice(2);
      canvas.getContext("2d").drawImage(shown.image, ...box, 0, 0, ...box.slice(2));
    }
  };
  const fit = () => {
    if (!frameOf().clientWidth) return; // out of the page for now
    stacked = parts.length > 1 && frameOf().clientWidth < Math.min(NARROW, width);
    el.classList.toggle("stacked", stacked);
    paintParts();
  };
  // A size must not change while the browser is reporting sizes.
  new ResizeObserver(() => requestAnimationFrame(fit)).observe(el);

  return {
    image,
    notice,
    shown: () => shown,
    // The frame's picture must be loaded already. Then it and the caption change in one paint.
    show(frame) {
      if (frame.address && frame.address !== shown?.address) image.src = frame.address;
      if (frame.address) shown = frame;
      if (caption.textContent !== frame.caption) caption.textContent = frame.caption;
      el.classList.toggle("failed", Boolean(frame.failed));
      paintParts();
    },
    wait: (waiting) => el.classList.toggle("waiting", waiting),
    // How many of the page's pixels each of the picture's takes.
    scale: () => (stacked ? tallest.canvas.clientWidth / tallest.across : image.clientWidth) / width,
    // Where a pointer is, in shares of the whole picture. A drag belongs to the piece that was pressed.
    locate({ clientX, clientY }, press) {
      const whole = { canvas: image, left: 0, top: 0, across: 1, down: 1 };
      const pressed = ({ canvas }) => canvas.getBoundingClientRect().bottom > press.clientY;
      const { canvas, left, top, across, down } = stacked ? (parts.find(pressed) ?? parts.at(-1)) : whole;
      const box = canvas.getBoundingClientRect();
      return [left + (across * (clientX - box.left)) / box.width, top + (down * (clientY - box.top)) / box.height];
    },
  };
}

// Resolves once the browser holds the frame's picture. The frame keeps it from being dropped.
function loadFrame(frame) {
  if (!frame.address) return Promise.resolve(frame);
  return new Promise((resolve, reject) => {
    frame.image = Object.assign(new Image(), { onload: () => resolve(frame), onerror: reject });
    frame.image.src = frame.address;
  });
}

// The keys that are one control's move away, likeliest first: a step, then the ends, where a quick
// drag stops, and then the rest by their distance. `first` is the control last moved.
function neighbours(key, sizes, first) {
  const moves = sizes.flatMap((size, control) =>
    Array.from({ length: size }, (_, place) => {
      const [distance, isEnd] = [Math.abs(place - key[control]), place === 0 || place === size - 1];
      return { control, place, rank: isEnd ? Math.min(distance, 1.5) : distance };
    }),
  );
  return moves
    .filter(({ rank }) => rank > 0)
    .sort((a, b) => a.rank - b.rank || (b.control === first) - (a.control === first))
    .map(({ control, place }) => key.with(control, place));
}
