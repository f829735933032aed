// Shows markup that Python wrote, and reports what the user does with it.

const CHUNK = 2 ** 20; // Jupyter closes a socket that carries a message of over 10 MB
const PATIENCE = 4000; // ms without an answer, after which the kernel counts as gone
const ARROWS = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0] };

// Patch the DOM in place, so that focus, scrolling, open details and half-typed text survive.
function morph(node, wanted, force) {
  const fresh = [...wanted.childNodes];
  fresh.forEach((next, i) => {
    const old = node.childNodes[i];
    if (!old) node.append(next);
    else if (old.nodeName !== next.nodeName || old.dataset?.act !== next.dataset?.act) old.replaceWith(next);
    else if (old.nodeType === Node.ELEMENT_NODE) patch(old, next, force);
    else if (old.data !== next.data) old.data = next.data;
  });
  while (node.childNodes.length > fresh.length) node.lastChild.remove();
}

function patch(old, next, force) {
  const { value, checked } = next;
  const typing = old === document.activeElement && old.matches("input") && old.dataset.key === next.dataset.key;
  // Python has not heard of this edit yet, so what it sent must not undo it.
  const keep = typing && !force && ["value", "checked"].every((a) => old.getAttribute(a) === next.getAttribute(a));
  for (const { name } of [...old.attributes]) {
    if (name !== "open" && !next.hasAttribute(name)) old.removeAttribute(name);
  }
  for (const { name, value } of next.attributes) {
    if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  }
  morph(old, next, force);
  if (keep || old.matches("[data-enter]")) return; // such a box holds only what the user typed
  if (old.type === "checkbox") old.checked = checked;
  else if (old.matches("input:not([type=file]), select")) old.value = value;
}

// The element that an arrow key leads to, among a table's cells or a row of tabs.
function neighbour(from, [down, across]) {
  if (from.matches("[data-row]")) return down ? from.parentNode.rows[from.sectionRowIndex + down] : null;
  const cell = from.closest("td, th");
  if (!cell) return across > 0 ? from.nextElementSibling : across < 0 && from.previousElementSibling;
  const row = cell.closest("table").rows[cell.parentNode.rowIndex + down];
  return row?.cells[cell.cellIndex + across]?.querySelector("[data-roving]");
}

function render({ model, el }) {
  let copying = null; // names the click on "Copy as code" that Python has yet to answer
  let downloading = false;
  let seen = false;
  let drawing = false;
  let waiting = null;
  const root = () => el.closest(".dw-widget");

  function send(act, key, value, buffers) {
    waiting ??= setTimeout(() => root()?.classList.add("dw-unheard"), PATIENCE);
    if (act !== "seen" && act !== "look") root()?.querySelector(".dw-code")?.setAttribute("data-outdated", "");
    model.send({ act, key, value }, undefined, buffers);
  }

  // Send what a box holds, and empty it. With no kernel to take the text, it stays.
  function enter(box) {
    if (root()?.matches(".jupyter-widgets-disconnected")) return;
    if (box.value.trim()) send(box.dataset.act, box.dataset.key, box.value);
    box.value = "";
  }

  // A half-typed tag stays with its row, or is entered if that row leaves the page.
  function keepingDraft(draw) {
    const box = document.activeElement;
    if (!el.contains(box) || !box.matches("[data-row] [data-enter]")) return draw();
    const { value, dataset: { act, key } } = box;
    drawing = true;
    box.value = "";
    draw();
    const now = el.querySelector(`[data-row] [data-enter][data-key="${key}"]`);
    if (now) Object.assign(now, { value }).focus();
    else if (value.trim()) send(act, key, value);
    if (!now) box.blur(); // or the rest of the word would go to another row
    drawing = false;
  }

  function copy() {
    const code = el.querySelector(".dw-code");
    if (!copying || code?.dataset.request !== copying) return;
    copying = null;
    getSelection().selectAllChildren(code);
    navigator.clipboard?.writeText(code.textContent).catch(() => {}); // it stays selected
  }

  function show(force) {
    const template = document.createElement("template");
    template.innerHTML = model.get("value");
    keepingDraft(() => morph(el, template.content, force === true));
    copy();
    if (seen || !el.querySelector("[data-seen]")) return;
    seen = true;
    send("seen");
  }

  async function upload(file, limit) {
    for (let at = 0; at < file.size && file.size <= limit; at += CHUNK) {
      send("chunk", at, null, [await file.slice(at, at + CHUNK).arrayBuffer()]);
    }
    send("upload", file.name, file.size);
  }

  el.addEventListener("click", ({ target, detail }) => {
    const { act, key, value, once, interrupt, copy: copies } = target.closest("button")?.dataset ?? {};
    // By the second click of a double click, another button may lie under the pointer.
    if (once !== undefined && detail > 1) return;
    // A kernel hears no message while a cell runs, so work in a cell has to be interrupted.
    const { kernel } = model.widget_manager;
    if (interrupt !== undefined && kernel) return void kernel.interrupt();
    if (copies !== undefined) copying = String(Math.random());
    downloading ||= act === "report" || act === "export";
    if (act) send(act, copies === undefined ? key : copying, value);
  });
  el.addEventListener("change", ({ target }) => {
    const { act, key, limit } = target.dataset;
    if (!act || target.matches("[data-enter]")) return;
    if (target.type !== "file") send(act, key, target.type === "checkbox" ? target.checked : target.value);
    else if (target.files.length) {
      upload(target.files[0], Number(limit));
      target.value = ""; // or choosing the same file again, once it is corrected, would do nothing
    }
  });
  el.addEventListener("focusout", ({ target }) => {
    // A box that is still the active element has only lost the window.
    if (!drawing && target !== document.activeElement && target.matches("[data-row] [data-enter]")) enter(target);
  });
  // Somebody who comes back to the rows may have edited their tags file meanwhile.
  for (const type of ["pointerenter", "focusin"]) {
    el.addEventListener(type, ({ relatedTarget }) => {
      if (!drawing && !el.contains(relatedTarget) && el.querySelector("[data-look]")) send("look");
    });
  }
  el.addEventListener("keydown", (event) => {
    const { target, key } = event;
    if (event.ctrlKey || event.metaKey || event.altKey || (event.shiftKey && key === "Enter")) return;
    event.stopPropagation(); // or the notebook takes "a" for "add a cell", and ↓ for "next cell"
    const onRow = target.matches("[data-row]");
    if (target.matches("[data-enter]") && ["Enter", "Escape"].includes(key) && !event.isComposing) {
      if (key === "Enter") enter(target);
      else target.value = "";
      target.closest("[data-row]")?.focus();
    } else if (key in ARROWS && (onRow || target.matches("[data-roving]"))) {
      const next = neighbour(target, ARROWS[key]);
      if (!next) return;
      next.focus();
    } else if (onRow && /^[1-9]$/.test(key)) send("hotkey", target.dataset.key, key);
    else if (onRow && ["t", "Enter"].includes(key)) target.querySelector("input")?.focus();
    else return;
    event.preventDefault();
  });

  function save(name, content) {
    downloading = false;
    const href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
    Object.assign(document.createElement("a"), { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  }

  function onMessage({ revert, heard, download }, buffers) {
    if (download && downloading) save(download, buffers[0]);
    if (revert) show(true);
    if (!heard) return;
    clearTimeout(waiting);
    waiting = null;
    root()?.classList.remove("dw-unheard");
  }
  model.on("change:value", show);
  model.on("msg:custom", onMessage);
  show();
  return () => {
    model.off("change:value", show);
    model.off("msg:custom", onMessage);
  };
}

export default { render };
