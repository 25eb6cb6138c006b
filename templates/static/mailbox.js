// Show new mail as it comes.
async function look() {
  try {
    if (!document.hidden) {
      const page = new DOMParser().parseFromString(await (await fetch(location.href)).text(), "text/html");
      const fresh = page.getElementById("mailbox"), shown = document.getElementById("mailbox");
      if (fresh && fresh.innerHTML !== shown.innerHTML) shown.replaceWith(fresh);
    }
  } catch {
    // The server is restarting.
  }
  setTimeout(look, 1500);
}
setTimeout(look, 700);
