// Puts back what was typed into a form that the server refused. It is kept only until the next page has loaded.

import { withStorage } from "./shared-computer.js";

const KEY = "judge-typed";
const NOT_KEPT = ["hidden", "password", "file", "submit", "button"];
const SECRET = /password|one-time-code/;

const isKept = (field) => field.name && !NOT_KEPT.includes(field.type) && !SECRET.test(field.autocomplete);
const isTicked = (field) => field.type === "checkbox" || field.type === "radio";
const actionOf = (form) => form.getAttribute("action") ?? "";

function keep({ target: form, defaultPrevented }) {
  if (defaultPrevented || form.getAttribute("method") !== "post") return;
  const values = [...form.elements].filter(isKept).map((field) => (isTicked(field) ? field.checked : field.value));
  const typed = { page: location.pathname, action: actionOf(form), values };
  withStorage((storage) => storage.setItem(KEY, JSON.stringify(typed)), "sessionStorage");
}

function putBack() {
  const typed = JSON.parse(withStorage((storage) => storage.getItem(KEY), "sessionStorage") ?? "null");
  withStorage((storage) => storage.removeItem(KEY), "sessionStorage");
  if (typed?.page !== location.pathname || !document.querySelector("[data-refusal]")) return;
  const form = [...document.forms].find((each) => actionOf(each) === typed.action);
  const fields = [...(form?.elements ?? [])].filter(isKept);
  if (fields.length !== typed.values.length) return;
  fields.forEach((field, place) => (field[isTicked(field) ? "checked" : "value"] = typed.values[place]));
  form?.closest("details")?.setAttribute("open", "");
}

addEventListener("submit", keep);
putBack();
