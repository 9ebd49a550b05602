package times

import (
	"time"

	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"
)

// parts are the attributes that take a timestamp apart, in its own offset.
type parts struct {
	Year   types.Int64 `tfsdk:"year"`
	Month  types.Int64 `tfsdk:"month"`
	Day    types.Int64 `tfsdk:"day"`
	Hour   types.Int64 `tfsdk:"hour"`
	Minute types.Int64 `tfsdk:"minute"`
	Second types.Int64 `tfsdk:"second"`
	Unix   types.Int64 `tfsdk:"unix"`
}

func partsOf(t time.Time) parts {
	return parts{
		Year: int64Value(t.Year()), Month: int64Value(t.Month()), Day: int64Value(t.Day()),
		Hour: int64Value(t.Hour()), Minute: int64Value(t.Minute()), Second: int64Value(t.Second()),
		Unix: int64Value(t.Unix()),
	}
}

func int64Value[N ~int | ~int64](n N) types.Int64 { return types.Int64Value(int64(n)) }

func unknownParts() parts {
	unknown := types.Int64Unknown()
	return parts{unknown, unknown, unknown, unknown, unknown, unknown, unknown}
}

// withParts adds the parts of a timestamp, named by subject, to attributes.
func withParts(subject string, attributes map[string]schema.Attribute) map[string]schema.Attribute {
	for name, description := range map[string]string{
		"year":   "The year of " + subject + ".",
		"month":  "The month of " + subject + ", from 1 to 12.",
		"day":    "The day of the month of " + subject + ".",
		"hour":   "The hour of " + subject + ", in its own offset.",
		"minute": "The minute of " + subject + ".",
		"second": "The second of " + subject + ".",
		"unix":   "Seconds from 1970-01-01T00:00:00Z to " + subject + ".",
	} {
		attributes[name] = schema.Int64Attribute{Computed: true, MarkdownDescription: description}
	}
	return attributes
}
