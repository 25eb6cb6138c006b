// Picking cards on the table. The picks make a focus, and the server's own menu for it is shown in a tray,
// so this script knows no rules. The same menus are on the page without it.
(() => {
  "use strict";
  if (!HTMLElement.prototype.showPopover) return;

  let subject = null; // the element that the focus is about
  let details = []; // then a slot, or the vikings to pay with
  let asked = 0;

  const choices = () => document.querySelector("form .knarr-choices");
  const kindOf = (element) => element.dataset.pick.split(":")[0];
  const keyOf = (element) => element.dataset.pick.split(":")[1];
  const pieces = () => [...document.querySelectorAll(".knarr-table [data-pick]")];

  // What a piece would be if picked now: the subject, a detail of it, or nothing.
  function roleOf(element) {
    const picks = choices()?.dataset.picks.split(" ") ?? [];
    if (picks.includes(element.dataset.pick)) return "subject";
    if (!subject) return null;
    return picks.includes(`${subject.dataset.pick}/${element.dataset.pick}`) ? "detail" : null;
  }

  function mark() {
    const free = subject && kindOf(subject) === "hand" ? `slot:${keyOf(subject).split("-")[0]}` : null;
    const hint = document.querySelector(".knarr-table .hint");
    if (hint) hint.hidden = !choices()?.dataset.picks.includes("hand:");
    for (const element of pieces()) {
      const picked = element === subject || details.includes(element);
      if (roleOf(element)) {
        element.setAttribute("role", "button");
        element.setAttribute("aria-pressed", picked || (!details.length && element.dataset.pick === free));
        element.tabIndex = 0;
      } else {
        element.setAttribute("role", "img");
        element.removeAttribute("aria-pressed");
        element.removeAttribute("tabindex");
      }
    }
  }

  function clear() {
    subject = null;
    details = [];
    asked += 1;
    document.querySelector(".knarr-tray")?.remove();
    mark();
  }

  function show(panel) {
    document.querySelector(".knarr-tray")?.remove();
    const tray = document.createElement("div");
    tray.className = "knarr-tray";
    // The top layer, because the choices' own box would clip anything fixed.
    tray.popover = "manual";
    tray.tabIndex = -1;
    tray.setAttribute("role", "group");
    tray.setAttribute("aria-label", panel.querySelector("h3").textContent);
    const close = document.createElement("button");
    close.type = "button";
    close.className = "close";
    close.textContent = choices().dataset.close;
    tray.append(close, panel);
    choices().append(tray);
    tray.showPopover();
    return tray;
  }

  // Resolves to the tray, or to null if the server has no menu for these picks.
  async function ask(focus) {
    const mine = ++asked;
    const response = await fetch(`?focus=${encodeURIComponent(focus)}`);
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    if (mine !== asked) return undefined;
    const panel = page.querySelector(".knarr-choices [data-focus]");
    return panel && show(document.adoptNode(panel));
  }

  async function pick(element, byKeyboard) {
    if (element === subject) return clear();
    const before = details;
    if (roleOf(element) === "subject") [subject, details] = [element, []];
    else if (details.includes(element)) details = details.filter((other) => other !== element);
    else details = kindOf(element) === "slot" ? [element] : [...details, element];
    mark();
    const tray = await ask([subject, ...details].map(keyOf).join(".")).catch(clear);
    if (tray && byKeyboard) tray.focus();
    if (tray === null && details.length) {
      details = before;
      mark();
    } else if (tray === null) clear();
  }

  document.addEventListener("click", (event) => {
    const piece = event.target.closest(".knarr-table [data-pick][role=button]");
    const link = event.target.closest(".knarr-tray .links a");
    if (piece) pick(piece, false);
    else if (event.target.closest(".knarr-tray .close")) clear();
    else if (link) {
      event.preventDefault();
      ask(new URL(link.href).searchParams.get("focus")).then((tray) => tray?.focus(), () => location.assign(link.href));
    }
  });

  document.addEventListener("keydown", (event) => {
    if (event.key === "Escape" && subject) {
      subject.focus();
      clear();
    } else if ((event.key === "Enter" || event.key === " ") && event.target.matches("[data-pick][role=button]")) {
      event.preventDefault();
      pick(event.target, true);
    }
  });

  document.addEventListener("knarr-pbem:refresh", clear);
  if (document.readyState === "loading") document.addEventListener("DOMContentLoaded", mark);
  else mark();
})();
