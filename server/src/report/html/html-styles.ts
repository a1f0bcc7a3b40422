// The style sheet of the HTML report. It follows the browser's choice of light or dark.

export const STYLES = `
:root {
  color-scheme: light dark;
  --text: #1d2129; --faint: #59616d; --page: #ffffff; --panel: #f4f5f7; --rule: #d3d7de; --link: #0b5cc4;
  --good: #176b31; --warning: #855400; --error: #b3202c; --added: #e9f8ec; --removed: #fdecec;
}
@media (prefers-color-scheme: dark) {
  :root {
    --text: #e3e6eb; --faint: #a0a8b4; --page: #14171c; --panel: #1f242c; --rule: #39404b; --link: #79b4ff;
    --good: #6bd487; --warning: #ebb74a; --error: #ff8c8c; --added: #16291d; --removed: #331b1e;
  }
}
body { margin: 0; color: var(--text); background: var(--page); font: 15px/1.5 system-ui, sans-serif; }
main { max-width: 72rem; margin: auto; padding: 1.5rem; overflow-wrap: anywhere; }
h1, h2, p, ul, dd, pre { margin: 0; }
h1 { color: var(--tone); font-size: 1.6rem; }
h2 { font-size: 1rem; }
a { color: var(--link); }
code, pre, .line { font: 13px/1.6 ui-monospace, Menlo, Consolas, monospace; }
code { padding: 0 0.2em; border-radius: 3px; background: var(--panel); }
pre { padding: 0.5rem; background: var(--panel); white-space: pre-wrap; }
header { padding-left: 1rem; border-left: 5px solid var(--tone); }
h1 + p { font-size: 1.1rem; font-weight: 600; }
dl { display: grid; grid-template-columns: max-content 1fr; gap: 0 1rem; }
dl, section { margin: 1.25rem 0 0; }
dt, .aside, .number, summary { color: var(--faint); font-weight: normal; }
.safe, .covered { --tone: var(--good); }
.unproven, .warning, .partial { --tone: var(--warning); }
.unsafe, .error, .uncovered { --tone: var(--error); }
.information, .unknown, .excluded { --tone: var(--faint); }
.file { border: 1px solid var(--rule); border-radius: 6px; overflow: hidden; }
.file > h2, .file > p { padding: 0.4rem 0.75rem; background: var(--panel); }
table { width: 100%; border-collapse: collapse; }
tbody { border-top: 1px solid var(--rule); }
tbody + tbody { border-top: 4px double var(--rule); }
td { padding: 0 0.5rem; vertical-align: top; }
.number, .state { width: 1%; white-space: nowrap; user-select: none; }
.number { text-align: right; }
.state { color: var(--tone); font-weight: 600; }
.text { padding-left: 1.5rem; text-indent: -1rem; white-space: pre-wrap; tab-size: 4; }
.text::before { content: ' '; display: inline-block; width: 1rem; text-indent: 0; color: var(--faint); }
.added { background: var(--added); }
.added .text::before { content: '+'; }
.removed { background: var(--removed); }
.removed .text::before { content: '−'; }
.notes td { font-size: 14px; }
.finding { margin: 0.25rem 0; padding-left: 0.5rem; border-left: 3px solid var(--tone); }
.finding strong { color: var(--tone); }
summary { cursor: pointer; font-size: 13px; }
`;
