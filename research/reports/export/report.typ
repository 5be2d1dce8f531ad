// The typesetter defines `formulas` above this, and puts the report's text below it.

#let job = json(bytes(sys.inputs.job))
#let (ink, muted, rule) = (rgb("#1f2430"), rgb("#5b6270"), rgb("#c9c4b8"))
#let (accent, warn) = (rgb("#31519b"), rgb("#8a5200"))

#set document(title: job.title)
#set page(
  paper: "a4",
  margin: (x: 2.6cm, top: 2.5cm, bottom: 2.6cm),
  footer: context align(center, text(9pt, muted, counter(page).display("1 / 1", both: true))),
)
#set text(font: "Libertinus Serif", size: 11pt, fill: ink, lang: job.language)
#set par(leading: 0.68em, spacing: 1.15em)
#set list(indent: 0.4em, spacing: 0.85em)
#set enum(indent: 0.4em, spacing: 0.85em)
#set smartquote(enabled: false)

#show heading: set block(above: 1.7em, below: 0.9em)
#show heading.where(level: 1): set text(15pt, accent)
#show heading.where(level: 2): set text(12.5pt)
#show link: set text(accent)
#show raw.where(block: true): it => block(
  fill: rgb("#f5f3ee"), inset: 9pt, radius: 3pt, width: 100%, text(8pt, it),
)
#show quote: it => block(
  stroke: (left: 2pt + rule), inset: (left: 11pt, y: 3pt), text(muted, it.body),
)

#show figure.where(kind: table): set block(breakable: true, above: 1.4em, below: 1.6em)
#set table(
  inset: (x: 0.63em, y: 0.68em),
  stroke: (x: none, y: 0.5pt + rule),
  fill: (_, y) => if y == 0 { rgb("#e9eefa") },
)
#set table.cell(breakable: job.has_long_cells)
#set table.hline(stroke: 0.5pt + rule)
#show table: set par(leading: 0.5em)
#show table.cell.where(y: 0): set text(weight: "bold")

#let sized-table(size, body) = {
  show table: set text(size)
  show regex("\\S{22,}"): word => word.text.clusters().join(sym.zws)
  body
}
#let upright(body) = body
#let widened(body) = pad(x: -40pt, body)
#let turned(body) = page(flipped: true, margin: (x: 2cm), body)

#let horizontalrule = line(length: 100%, stroke: 0.5pt + rule)
#let divider() = horizontalrule

#let cites(..numbers) = sym.wj + super(
  typographic: false,
  size: 0.68em,
  numbers.pos().map(n => link(label("source-" + str(n)), str(n))).join(","),
)

#let source(n, body) = block(spacing: 0.7em)[
  #grid(columns: (1.7em, 1fr), gutter: 0.6em, align(right, text(muted)[#n.]), body)
  #label("source-" + str(n))
]

// Sources that are named by their domain alone fit three abreast.
#let sources(..entries) = context {
  set text(9.5pt)
  let entries = entries.pos()
  let short = entries.all(((_, body)) => measure(text(9.5pt, body)).width < 4.3cm)
  let across = if short and entries.len() in range(13, 130) { 3 } else { 1 }
  let chunks = entries.chunks(calc.ceil(entries.len() / across))
  let columns = chunks.map(chunk => chunk.map(entry => source(..entry)).join())
  block(breakable: across == 1, grid(columns: (1fr,) * across, ..columns))
}

#let fitted(body, height) = layout(space => {
  let size = measure(body)
  let factor = calc.min(1, space.width / (size.width + 0.1pt), height / (size.height + 0.1pt))
  align(center, scale(factor * 100%, reflow: true, box(width: size.width, body)))
})

#let formula(n) = {
  let math = formulas.at(n)
  if math == none { raw(job.tex.at(n)) } else if math.block { fitted(math, 20cm) } else { math }
}

// A tall chart floats to where it fits, so that it leaves no half-empty page behind.
#let chart(n) = context {
  let picture = image("chart-" + str(n), width: 15.8cm, alt: job.chart + " " + str(n + 1))
  figure(fitted(picture, 21cm), placement: if measure(picture).height > 8cm { auto })
}

#block(below: 0.9em, par(leading: 0.45em, text(22pt, weight: "bold", job.title)))
#block(
  width: 100%, inset: (y: 8pt), stroke: (bottom: 0.6pt + rule), below: 1.4em,
  text(10pt, muted, job.byline),
)
#for notice in job.notices {
  block(
    width: 100%, inset: 9pt, fill: rgb("#fdf1dc"), stroke: (left: 2.5pt + warn),
    text(10.5pt, warn, weight: "bold", notice),
  )
}
