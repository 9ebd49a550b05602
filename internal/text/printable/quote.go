package printable

import (
	"regexp"
	"strings"
)

// fence returns more backticks than the content has in a row.
func fence(content string, least int) string {
	ticks := strings.Repeat("`", least)
	for strings.Contains(content, ticks) {
		ticks += "`"
	}
	return ticks
}

// CodeBlock returns a Markdown block that its content cannot end.
func CodeBlock(language, content string) string {
	ticks := fence(content, 3)
	return ticks + language + "\n" + strings.TrimRight(Lines(content), "\n") + "\n" + ticks + "\n"
}

// CodeSpan returns inline Markdown code that its content cannot end.
func CodeSpan(content string) string {
	content = Line(content)
	if ticks := fence(content, 1); len(ticks) > 1 {
		return ticks + " " + content + " " + ticks
	}
	return "`" + content + "`"
}

var plainWord = regexp.MustCompile(`^[\w./\\:@+-]+$`)

// ShellWord quotes a word for a POSIX shell, unless it needs no quotes.
func ShellWord(word string) string {
	if plainWord.MatchString(word) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}
