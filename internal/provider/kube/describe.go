package kube

import (
	"fmt"
	"net/http"
	"regexp"
	"strings"
)

// maxCauses bounds the fields that one message lists.
const maxCauses = 10

// causeTypes has the API server's words for each reason of a cause.
var causeTypes = map[string]struct {
	words       string
	quotesValue bool
}{
	"FieldValueInvalid":      {"Invalid value", true},
	"FieldValueTypeInvalid":  {"Invalid value", true},
	"FieldValueNotSupported": {"Unsupported value", true},
	"FieldValueDuplicate":    {"Duplicate value", true},
	"FieldValueNotFound":     {"Not found", true},
	"FieldValueTooMany":      {"Too many", true},
	"FieldValueTooLong":      {"Too long", false},
	"FieldValueRequired":     {"Required value", false},
	"FieldValueForbidden":    {"Forbidden", false},
}

// Error returns an error's text with the server's reply in it redacted. Of a
// refusal by validation it gives each field and its reason.
func (r Redactor) Error(err error) string {
	status := StatusOf(err)
	if status.Message == "" {
		return err.Error()
	}
	described := r.Text(status.Message)
	if status.IsInvalid() {
		described = strings.Join(status.describeCauses(r.cause), "; ")
	}
	return strings.Replace(err.Error(), status.Message, described, 1)
}

func (r Redactor) cause(cause Cause) string {
	typ, known := causeTypes[cause.Reason]
	// The lines after the first can be a diff of the whole object.
	detail, _, _ := strings.Cut(cause.Message, "\n")
	detail, hasWords := strings.CutPrefix(detail, typ.words+": ")
	switch {
	case !known:
		return r.Text(detail)
	case !hasWords:
		return typ.words
	case typ.quotesValue:
		detail = afterValue(detail)
	}
	if detail == "" {
		return typ.words
	}
	if cause.Reason == "FieldValueNotSupported" && strings.HasPrefix(detail, "supported values: ") {
		return typ.words + ": " + detail
	}
	return typ.words + ": " + r.Text(detail)
}

// leadingValue matches a quoted string, or the text up to a bracket or a colon.
var leadingValue = regexp.MustCompile(`^(?:"(?:[^"\\]|\\.)*"|[^"{\[:]+|:)`)

// afterValue returns what follows the value in "VALUE: detail".
func afterValue(text string) string {
	for text != "" {
		if detail, ok := strings.CutPrefix(text, ": "); ok {
			return detail
		}
		length := len(leadingValue.FindString(text))
		if length == 0 {
			length = endOfStructure(text)
		}
		text = text[length:]
	}
	return ""
}

func (e *StatusError) describeCauses(describe func(Cause) string) (parts []string) {
	for i, cause := range e.Details.Causes {
		if i == maxCauses {
			return append(parts, fmt.Sprintf("and %d more", len(e.Details.Causes)-i))
		}
		if cause.Field != "" {
			parts = append(parts, cause.Field+": "+describe(cause))
		}
	}
	return parts
}

var (
	malformedField = regexp.MustCompile(`\.[\w.-]+: (field not declared in schema|expected (string|boolean|numeric|map|list))`)
	failedWebhook  = regexp.MustCompile(`^Internal error occurred: failed calling webhook "[\w.-]+"`)
)

// WithoutFreeText describes the reply by its code, its fields and its webhook. It
// is for a Secret, whose values could be quoted in more encodings than a Redactor knows.
func (e *StatusError) WithoutFreeText() string {
	parts := []string{strings.TrimSpace(fmt.Sprintf("HTTP %d %s", e.sentCode(), http.StatusText(e.sentCode())))}
	parts = append(parts, e.describeCauses(func(cause Cause) string {
		if typ, known := causeTypes[cause.Reason]; known {
			return typ.words
		}
		return "refused"
	})...)
	if e.IsMalformed() {
		parts = append(parts, malformedField.FindAllString(e.Message, 1)...)
	}
	parts = append(parts, webhookDenial.FindAllString(e.Message, 1)...)
	return strings.Join(append(parts, failedWebhook.FindAllString(e.Message, 1)...), "; ")
}
