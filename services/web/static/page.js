// Conveniences only: every page works without this file.
"use strict";

const busy = document.querySelector("#busy");
const upload = document.querySelector("#upload");
const report = document.querySelector("#report");
const place = `scroll ${location.pathname}`;

for (const time of document.querySelectorAll("time")) {
  const style = { dateStyle: "medium", timeStyle: "short" };
  time.textContent = new Date(time.dateTime).toLocaleString(document.documentElement.lang, style);
}

for (const button of document.querySelectorAll("[data-print]")) {
  button.hidden = false;
  button.onclick = () => print();
}

for (const all of document.querySelectorAll("[data-all]")) {
  all.hidden = false;
  all.onchange = () => all.closest("table").querySelectorAll("[name=item]").forEach((box) => (box.checked = all.checked));
}

// On a phone, the keyboard would cover the verdict.
if (!matchMedia("(pointer: coarse)").matches) {
  document.querySelector("[data-focus]")?.focus({ preventScroll: true });
}

// Whoever works down a list stays where they were.
if (sessionStorage[place] && !document.querySelector("[role=alert]")) scrollTo(0, sessionStorage[place]);
sessionStorage.removeItem(place);

// Sending one form of a list loads the page again, so what was typed into the others is carried over.
const typed = `typed ${location.pathname}`;
const boxes = [...document.querySelectorAll(".draft textarea, .item textarea")];
const nameOf = (box) => `${box.form.elements.namedItem("item").value} ${[...box.form.elements].indexOf(box)}`;
const carried = JSON.parse(sessionStorage[typed] ?? "{}");
for (const box of boxes) box.value = carried[nameOf(box)] ?? box.value;
sessionStorage.removeItem(typed);

addEventListener("keydown", (event) => {
  const form = event.target.matches("textarea, [type=radio], [name=answer]") && event.target.form;
  if (form && event.key === "Enter" && (event.ctrlKey || event.metaKey) && !event.isComposing) {
    event.preventDefault();
    form.querySelector("button")?.click();
  }
});

addEventListener("pageshow", () => (busy.hidden = true));

addEventListener("submit", (event) => {
  if (event.target === upload && event.submitter?.value === "check") {
    event.preventDefault();
    check(new FormData(upload, event.submitter));
  } else if (event.target.closest(".draft, .item, .entry")) {
    sessionStorage[place] = scrollY;
    const edited = boxes.filter((box) => box.form !== event.target && box.value !== box.defaultValue);
    sessionStorage[typed] = JSON.stringify(Object.fromEntries(edited.map((box) => [nameOf(box), box.value])));
  }
  busy.hidden = false;
});

// The server keeps nothing between the report and the import, so the form and its file stay on the page.
async function check(data) {
  try {
    const response = await fetch(location.href, { method: "POST", body: data });
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    page.querySelector("noscript")?.remove();
    report.replaceChildren(...(page.querySelector("#report") ?? page.querySelector("main")).childNodes);
  } catch {
    report.textContent = upload.dataset.failed;
  }
  busy.hidden = true;
  report.focus();
}

upload?.addEventListener("input", () => report.replaceChildren());
