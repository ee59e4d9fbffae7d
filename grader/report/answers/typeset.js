// Runs after MathJax's own components, in an engine that has no files, network or page.
const { adaptors, handlers, input, mathjax, output } = MathJax._;
const adaptor = adaptors.liteAdaptor.liteAdaptor();
handlers.html_ts.RegisterHTMLHandler(adaptor);
const svg = new output.svg_ts.SVG({
  font: new output.svg.fonts.tex_ts.TeXFont(),
  fontCache: "global",
});
let page;

// A line break that cannot be made must not run two lines together.
function widenLineBreak(node) {
  if (node.isKind("mspace") && node.attributes.get("linebreak") === "newline") {
    node.attributes.set("width", "2em");
  }
}

// Macros and labels last until the next notebook.
function startNotebook() {
  const tex = new input.tex_ts.TeX({ packages: input.tex.AllPackages.AllPackages });
  tex.postFilters.add(({ data }) => data.root.walkTree(widenLineBreak));
  page = mathjax.mathjax.document("", { InputJax: tex, OutputJax: svg });
  svg.clearFontCache();
}

function typeset(source, display) {
  return adaptor.innerHTML(page.convert(source, { display }));
}

function takeGlyphs() {
  const glyphs = adaptor.outerHTML(svg.fontCache.getCache());
  svg.clearFontCache();
  return glyphs;
}
