// The studio's editor: Ace where it is installed and wanted, and else the form's own field. The field always has the text.

import { element } from "../core/element.js";

const MODES = { c: "c_cpp", cpp: "c_cpp", go: "golang" };
const SUFFIXES = {
  js: "javascript",
  mjs: "javascript",
  cjs: "javascript",
  py: "python",
  c: "c",
  h: "c",
  cpp: "cpp",
  cc: "cpp",
  hpp: "cpp",
  java: "java",
  rs: "rust",
  go: "go",
  ts: "typescript",
  kt: "kotlin",
  cs: "csharp",
};
const TWO_SPACES = ["javascript", "typescript"];

export const languageOf = (path) => SUFFIXES[path.split(".").pop().toLowerCase()] ?? "text";

function plainEditor(field, onChange) {
  field.addEventListener("input", onChange);
  return {
    setText(text) {
      field.value = text;
      onChange();
    },
    goTo(line) {
      const lines = field.value.split("\n");
      const start = lines.slice(0, line - 1).reduce((sum, each) => sum + each.length + 1, 0);
      field.focus();
      field.setSelectionRange(start, start + (lines[line - 1] ?? "").length);
      field.scrollTop = (line - 4) * parseFloat(getComputedStyle(field).lineHeight);
    },
  };
}

function aceEditor(field, onChange) {
  ace.config.set("useStrictCSP", true); // its styles come from files
  ace.config.set("basePath", "/static/ace");
  const node = element("div");
  node.dataset.takesKeys = "";
  field.after(node);
  const view = ace.edit(node, {
    value: field.value,
    theme: { cssClass: "ace-judge", cssText: "" },
    useWorker: false,
    newLineMode: "unix",
    showPrintMargin: false,
    showFoldWidgets: false,
    enableKeyboardAccessibility: true,
    textInputAriaLabel: "Source code",
  });
  const { session } = view;
  let marker;
  view.commands.removeCommands([
    "showSettingsMenu",
    "openCommandPalette",
    "gotoline",
    "goToNextError",
    "goToPreviousError",
  ]); // they need files that are not served
  session.getUndoManager().reset();
  session.on("change", () => {
    session.removeMarker(marker);
    if (node.hidden) return;
    field.value = session.getValue();
    onChange();
  });
  return {
    node,
    setText(text) {
      if (session.getValue() === text) return;
      session.doc.setValue(text);
      view.gotoLine(1);
    },
    setLanguage(language) {
      const spaces = TWO_SPACES.includes(language) ? "  " : "    ";
      const usualIndent = language === "go" ? "\t" : spaces;
      const indent = field.value.match(/^(\t| {2,4})(?=\S)/m)?.[1] ?? usualIndent;
      session.setOptions({
        mode: `ace/mode/${MODES[language] ?? language}`,
        useSoftTabs: indent !== "\t",
        tabSize: indent === "\t" ? 4 : indent.length,
      });
    },
    mark(line, text) {
      session.removeMarker(marker);
      session.setAnnotations(line ? [{ row: line - 1, text, type: "error" }] : []);
      if (!line) return;
      marker = session.addMarker(new ace.Range(line - 1, 0, line - 1, 1), "error-line", "fullLine");
      view.scrollToLine(line - 1, true);
    },
    goTo(line) {
      view.gotoLine(line, Infinity);
      view.focus();
      node.scrollIntoView({ block: "nearest" });
    },
  };
}

export function createEditor(field, onChange) {
  const plain = plainEditor(field, onChange);
  const rich = window.ace && aceEditor(field, onChange);
  const current = () => (field.hidden ? rich : plain);
  return {
    hasAce: Boolean(rich),
    useAce(isWanted) {
      if (isWanted) rich.setText(field.value);
      [field.hidden, rich.node.hidden] = [isWanted, !isWanted];
    },
    setText: (text) => current().setText(text),
    goTo: (line) => current().goTo(line),
    setLanguage: (language) => rich?.setLanguage(language),
    mark: (line, text) => rich?.mark(line, text),
  };
}
