// Step through a replay in place. A step comes from the server, or from the page itself when offline.
(() => {
  "use strict";
  const byId = (id) => document.getElementById(id);
  const slider = byId("slider");
  const autoplay = byId("autoplay");
  const frames = byId("frames") && JSON.parse(byId("frames").textContent);
  const last = Number(slider.max);
  const urlOf = (step) => slider.dataset.url + step;
  let wanted = Number(slider.defaultValue);
  let shown = wanted;
  let loading = false;
  let timer = null;

  const target = (name) => Math.max(0, Math.min(last, { first: 0, previous: wanted - 1, next: wanted + 1, last }[name] ?? Number(name)));

  async function markup(step) {
    if (frames) return frames.steps[step].map((piece) => frames.pieces[piece]).join("<div");
    const answer = await fetch(urlOf(step));
    if (!answer.ok) throw new Error(answer.statusText);
    return answer.text();
  }

  function point() {
    slider.value = wanted;
    for (const link of document.querySelectorAll(".controls [data-go]")) link.href = urlOf(target(link.dataset.go));
    for (const link of document.querySelectorAll(".viewpoints a")) link.search = link.search.replace(/step=\d+/, `step=${wanted}`);
    byId("cursor")?.setAttribute("transform", `translate(${byId("entry").dataset.x})`);
    byId("cursor")?.removeAttribute("visibility");
  }

  // One request at a time: a dragged slider skips the steps that it passes.
  async function go(step) {
    wanted = step;
    point();
    if (loading) return;
    loading = true;
    try {
      while (shown !== wanted) {
        const next = wanted;
        const page = new DOMParser().parseFromString(await markup(next), "text/html");
        for (const id of ["entry", "after"]) byId(id).replaceWith(page.getElementById(id));
        shown = next;
      }
    } catch {
      location.assign(urlOf(wanted));
    }
    loading = false;
    point();
    document.dispatchEvent(new Event("knarr-pbem:refresh"));
    history.replaceState(null, "", urlOf(shown));
  }

  function play(on) {
    clearInterval(timer);
    timer = on ? setInterval(() => (wanted < last ? loading || go(wanted + 1) : play(false)), 1500) : null;
    autoplay.setAttribute("aria-pressed", on);
    if (on) go(wanted < last ? wanted + 1 : 0);
  }

  function choose(name) {
    play(false);
    go(target(name));
  }

  function followAddress() {
    const asked = location.hash.match(/^#step-(\d+)$/);
    if (asked) choose(asked[1]);
  }

  document.addEventListener("click", (event) => {
    const link = event.target.closest("[data-go]");
    if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    choose(link.dataset.go);
    if (!link.closest(".controls")) scrollTo(0, 0);
  });
  document.addEventListener("keydown", (event) => {
    const name = { ArrowLeft: "previous", ArrowRight: "next" }[event.key];
    if (!name || event.altKey || event.ctrlKey || event.metaKey || event.target.matches("input")) return;
    event.preventDefault();
    choose(name);
  });
  slider.addEventListener("input", () => choose(slider.value));
  autoplay.addEventListener("click", () => play(timer === null));
  addEventListener("hashchange", followAddress);

  byId("go")?.remove();
  autoplay.hidden = slider.parentElement.hidden = false;
  point();
  if (frames && !location.hash) choose("first");
  else followAddress();
})();
