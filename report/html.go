package report

import (
	"bufio"
	_ "embed"
	"fmt"
	"html"
	"strings"
)

//go:embed assets/page.css
var pageStyle string

var styleClasses = map[style]string{styleFaint: "faint", styleBad: "bad", styleWarn: "warn", styleGood: "good", styleDigest: "digest"}

func writeHTML(out *bufio.Writer, d *document) {
	title := htmlText(d.title)
	fmt.Fprintf(out, "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n<title>%s</title>\n<style>%s</style>\n<main>\n<h1>%s</h1>\n", title, pageStyle, title)
	for _, b := range d.blocks {
		htmlBlock(out, b)
	}
	out.WriteString("</main>\n</html>\n")
}

func htmlBlock(out *bufio.Writer, b block) {
	switch b := b.(type) {
	case heading:
		fmt.Fprintf(out, "<h%d>%s</h%[1]d>\n", b.level, htmlText(b.text))
	case paragraph:
		fmt.Fprintf(out, "<p>%s</p>\n", htmlLine(line(b)))
	case callout:
		fmt.Fprintf(out, "<p class=\"callout %s\"><strong>%s</strong> <span>%s</span></p>\n", styleClasses[b.tone], htmlText(b.label), htmlLine(b.text))
	case list:
		htmlList(out, b)
	case facts:
		out.WriteString("<dl class=\"facts\">\n")
		for _, f := range b {
			fmt.Fprintf(out, "<dt>%s</dt><dd>%s</dd>\n", htmlText(f.label), htmlLine(f.value))
		}
		out.WriteString("</dl>\n")
	case table:
		htmlTable(out, b)
	case code:
		htmlCode(out, b)
	}
}

func htmlList(out *bufio.Writer, l list) {
	tag := "ul"
	if l.numbered {
		tag = "ol"
	}
	fmt.Fprintf(out, "<%s class=\"items\">\n", tag)
	for _, item := range l.items {
		fmt.Fprintf(out, "<li><p>%s</p>", htmlLine(item.lead))
		for _, detail := range item.details {
			fmt.Fprintf(out, "<p class=\"detail\">%s</p>", htmlLine(detail))
		}
		htmlCode(out, item.code)
		out.WriteString("</li>\n")
	}
	fmt.Fprintf(out, "</%s>\n", tag)
}

// htmlTable labels each cell, so that a narrow screen can stack them.
func htmlTable(out *bufio.Writer, t table) {
	out.WriteString("<table>\n<thead><tr>")
	labels := make([]string, len(t.header))
	for i, name := range t.header {
		labels[i] = htmlText(name)
		fmt.Fprintf(out, "<th scope=\"col\">%s</th>", labels[i])
	}
	out.WriteString("</tr></thead>\n<tbody>\n")
	for _, row := range t.rows {
		out.WriteString("<tr>")
		for i, cell := range row {
			fmt.Fprintf(out, "<td data-label=\"%s\">%s</td>", labels[i], htmlSpan(cell))
		}
		out.WriteString("</tr>\n")
	}
	out.WriteString("</tbody>\n</table>\n")
}

func htmlCode(out *bufio.Writer, c code) {
	if c.text != "" {
		fmt.Fprintf(out, "<pre><code>%s</code></pre>\n", html.EscapeString(strings.Join(inertLines(c.text), "\n")))
	}
}

func htmlLine(l line) string {
	var joined strings.Builder
	for _, s := range l {
		joined.WriteString(htmlSpan(s))
	}
	return inert(joined.String())
}

func htmlSpan(s span) string {
	text := htmlText(s.text)
	switch {
	case s.style == stylePlain || text == "":
		return text
	case s.style == styleStrong:
		return "<strong>" + text + "</strong>"
	case s.style == styleMono:
		return "<code>" + text + "</code>"
	}
	return `<span class="` + styleClasses[s.style] + `">` + text + "</span>"
}

// htmlText is safe between tags and inside a quoted attribute.
func htmlText(text string) string { return html.EscapeString(inert(text)) }
