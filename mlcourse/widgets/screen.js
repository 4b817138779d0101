// Shows the kernel's frames, and asks for the likely next ones before they are needed (see ahead.py).
// stage.js, controls.js, pointer.js and saving.js come before this file, in one module.
const REST_MS = 120; // after a change, leave the kernel free for the next one
const LULL_MS = 1500; // long jobs wait until the student has been still for this long
const SILENCE_MS = 3000;
const MOST_AHEAD = 150; // frames around one state
const STILL_DENSITY = 2;
const SILENT =
  "The kernel has not answered. If a cell is running, wait for it. " +
  "If the kernel was restarted or stopped, run this cell again.";

async function render({ model, el }) {
  const setup = () => model.get("setup");
  const controls = await Promise.all(
    setup().controls.map(({ id }) => model.widget_manager.get_model(id)),
  );
  const whole = () => el.closest(".mlcourse-explorer") ?? el;
  const stage = makeStage(el, setup(), whole);
  const removed = new AbortController();
  const { signal } = removed;
  const on = (source, event, act) => {
    source.on(event, act);
    signal.addEventListener("abort", () => source.off(event, act));
  };

  // The frames at hand.
  const frames = new Map(); // of the kernel's present version, oldest first
  const key = () => (setup().ahead ? controls.map(placeOf) : []);
  let outdated = false; // a press or a drag has been sent, and its picture has not come
  let still = null; // a sharper frame, to be saved
  const stillIsShown = (shown = stage.shown()) =>
    still && shown && still.version === shown.version && `${still.key}` === `${shown.key}`;
  const show = () => {
    const frame = !outdated && frames.get(`${key()}`);
    if (frame) stage.show(frame);
    stage.wait(!frame);
  };
  const receive = async (frame) => {
    await loadFrame(frame);
    if (frame.version !== model.get("version")) return;
    if (frames.get(`${frame.key}`)?.density > frame.density) return;
    frames.set(`${frame.key}`, frame);
    let bytes = [...frames.values()].reduce((sum, each) => sum + each.address.length, 0);
    for (const [name, old] of frames) {
      if (bytes <= setup().mostBytes) break;
      if (name !== `${key()}` && frames.delete(name)) bytes -= old.address.length;
    }
    // During a quick drag the slider runs ahead of the kernel. Show what has come meanwhile.
    if (frame.onDemand && (outdated || !frames.has(`${key()}`))) stage.show(frame);
    if (frame.onDemand || `${frame.key}` === `${key()}`) show();
  };

  // What to ask the kernel for next.
  let [inView, lastMoved, samplesAsked, changedAt] = [false, 0, 0, performance.now() - REST_MS];
  const rested = () => performance.now() - changedAt;
  const stillJob = () => {
    const shown = stage.shown();
    const wanted = shown?.density < STILL_DENSITY && shown === frames.get(`${key()}`) && !stillIsShown();
    return wanted && rested() > LULL_MS ? { job: "still", key: key() } : null;
  };
  const nextJob = () => {
    if (!inView || document.hidden) return stillJob();
    const density = Math.min(3, Math.max(1, Math.ceil(stage.scale() * devicePixelRatio * 4 - 0.1) / 4));
    const lacks = (each) => !(frames.get(`${each}`)?.density >= density);
    if (lacks(key())) return { job: "frames", keys: [key()], density, seconds: 0 };
    const sizes = setup().ahead ? setup().controls.map(({ places }) => places) : [];
    const room = setup().mostBytes / 2 / (frames.get(`${key()}`).address.length || 1);
    const near = neighbours(key(), sizes, lastMoved).slice(0, Math.min(MOST_AHEAD, room));
    const keys = near.filter(lacks);
    const nearestAreReady = !near.slice(0, 6 * sizes.length).some(lacks);
    if (setup().resamples && samplesAsked < 2 && nearestAreReady && rested() > LULL_MS) return { job: "sample" };
    // A move waits for the job in hand, but a request costs as much as a frame. So jobs start short,
    // and grow while nothing moves.
    const seconds = Math.min(0.2, 0.04 + rested() / 10_000);
    return keys.length ? { job: "frames", keys: keys.slice(0, 20), density, seconds } : stillJob();
  };

  // One request is out at a time. Its reply also answers each change that was made before it.
  let [asking, asked, changes, answered, restTimer, silenceTimer] = [null, 0, 0, 0];
  const askSoon = (delay = 0) => {
    clearTimeout(restTimer);
    restTimer = setTimeout(ask, Math.max(delay, REST_MS - rested()));
  };
  const ask = () => {
    if (asking || signal.aborted) return;
    const answer = answered < changes && { job: "answer" };
    const job = answer && !isAtHand() ? answer : (nextJob() ?? answer);
    if (!job) return rested() <= LULL_MS && askSoon(LULL_MS - rested() + 1);
    asking = { ...job, changes, number: `${view} ${++asked}` };
    try {
      model.send(asking);
    } catch {
      // The kernel has gone. The next change will say so.
    }
  };
  const view = Math.random(); // one explorer may be shown twice, and each view hears every reply
  on(model, "msg:custom", async (reply) => {
    await Promise.all((reply.frames ?? []).map((frame) => receive({ ...frame })));
    if (reply.number !== asking?.number) return;
    still = reply.still ?? still;
    if (!reply.busy && asking.job === "sample") samplesAsked++;
    if (answered < changes && asking.changes === changes) {
      [answered, outdated] = [changes, false];
      clearTimeout(silenceTimer);
      if (stage.notice.textContent === SILENT) stage.notice.textContent = "";
      show();
    }
    asking = null;
    askSoon(reply.busy ? 500 : 0);
  });
  const expectAnswer = () => {
    [changedAt, changes] = [performance.now(), changes + 1];
    if (stage.notice.textContent !== SILENT) stage.notice.textContent = "";
    clearTimeout(silenceTimer);
    silenceTimer = setTimeout(() => {
      stage.notice.textContent = SILENT;
      stage.wait(false);
      asking = null; // it may have been lost with the connection
      ask();
    }, SILENCE_MS);
    askSoon();
  };
  const expectNewVersion = () => {
    outdated = true;
    expectAnswer();
    stage.wait(true);
  };

  // What the student and the kernel do.
  controls.forEach((control, number) =>
    on(control, control.has("index") ? "change:index" : "change:value", () => {
      lastMoved = number;
      // A change that comes from the kernel, as after Reset, needs no answer from it.
      if (control._state_lock) askSoon();
      else setup().ahead ? expectAnswer() : expectNewVersion();
      show();
    }),
  );
  const isAtHand = () => setup().ahead && !outdated && frames.has(`${key()}`);
  const releases = controls.map((control) => holdMoves(control, isAtHand, signal));
  const onClick = ({ target }) => {
    const pressed = target.closest?.(".widget-button");
    if (!pressed || !whole().contains(pressed)) return;
    // ipywidgets holds a move back while the kernel is busy, and would send it after the Reset.
    if (pressed.textContent === "Reset" && setup().ahead && answered < changes) {
      controls.forEach((control, number) => {
        control.set(setup().controls[number].start);
        control.save_changes();
      });
    }
    releases.forEach((release) => release());
    expectNewVersion();
  };
  window.addEventListener("click", onClick, { capture: true, signal });
  if (setup().listens) listen(stage, model, expectNewVersion);
  claimKeys(whole, signal);
  const frameToSave = () => (stillIsShown() && still.address ? still : stage.shown());
  saveWithNotebook(model, frameToSave, signal);

  const onLatest = () => receive({ ...model.get("latest"), onDemand: true }).then(() => askSoon());
  on(model, "change:latest", onLatest);
  on(model, "change:version", () => {
    frames.clear();
    [outdated, samplesAsked] = [false, 0];
    if (model.get("latest").version !== model.get("version")) askSoon();
  });
  document.addEventListener("visibilitychange", () => askSoon(), { signal });
  let mended = false;
  const seen = new IntersectionObserver((entries) => {
    inView = entries.at(-1).isIntersecting;
    if (!mended && el.isConnected) mendViews(whole(), controls, stage.notice, signal);
    mended ||= el.isConnected;
    askSoon();
  });
  const sized = new ResizeObserver(() => askSoon());
  await onLatest();
  seen.observe(el);
  sized.observe(stage.image);
  return () => {
    removed.abort();
    [seen, sized].forEach((observer) => observer.disconnect());
    [restTimer, silenceTimer].forEach(clearTimeout);
  };
}

export default { render };
