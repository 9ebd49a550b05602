package times

import (
	"context"
	"fmt"
	"math/big"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/function"
	"github.com/hashicorp/terraform-plugin-framework/types"
)

// fields is a function's result. Its type follows from any example of it.
type fields map[string]attr.Value

func (f fields) attributeTypes(ctx context.Context) map[string]attr.Type {
	attributeTypes := make(map[string]attr.Type, len(f))
	for name, value := range f {
		attributeTypes[name] = value.Type(ctx)
	}
	return attributeTypes
}

// A parseFunction reads its one argument, an A, as a V, and returns V's fields.
type parseFunction[A, V any] struct {
	name, summary, description string

	parameter function.Parameter
	parse     func(A) (V, error)
	fields    func(V) fields
}

func (f parseFunction[A, V]) Metadata(_ context.Context, _ function.MetadataRequest, resp *function.MetadataResponse) {
	resp.Name = f.name
}

func (f parseFunction[A, V]) Definition(ctx context.Context, _ function.DefinitionRequest, resp *function.DefinitionResponse) {
	var example V
	resp.Definition = function.Definition{
		Summary: f.summary, MarkdownDescription: f.description, Parameters: []function.Parameter{f.parameter},
		Return: function.ObjectReturn{AttributeTypes: f.fields(example).attributeTypes(ctx)},
	}
}

func (f parseFunction[A, V]) Run(ctx context.Context, req function.RunRequest, resp *function.RunResponse) {
	var argument A
	resp.Error = req.Arguments.Get(ctx, &argument)
	if resp.Error != nil {
		return
	}
	parsed, err := f.parse(argument)
	if err != nil {
		resp.Error = function.NewArgumentFuncError(0, err.Error())
		return
	}
	result := f.fields(parsed)
	resp.Error = resp.Result.Set(ctx, types.ObjectValueMust(result.attributeTypes(ctx), result))
}

func calendarFields(t time.Time) fields {
	isoYear, isoWeek := t.ISOWeek()
	return fields{
		"year": int64Value(t.Year()), "year_day": int64Value(t.YearDay()),
		"month": int64Value(t.Month()), "month_name": types.StringValue(t.Month().String()), "day": int64Value(t.Day()),
		"weekday": int64Value(t.Weekday()), "weekday_name": types.StringValue(t.Weekday().String()),
		"hour": int64Value(t.Hour()), "minute": int64Value(t.Minute()), "second": int64Value(t.Second()),
		"iso_year": int64Value(isoYear), "iso_week": int64Value(isoWeek),
	}
}

const calendarFieldNames = "`year`, `year_day`, `month`, `month_name`, `day`, `weekday` (0 is Sunday), `weekday_name`, " +
	"`hour`, `minute`, `second`, `iso_year`, `iso_week`"

func rfc3339Parse() function.Function {
	return parseFunction[string, time.Time]{
		name:        "rfc3339_parse",
		summary:     "Take an RFC 3339 timestamp apart",
		description: "Returns an object with " + calendarFieldNames + " and `unix`, in the timestamp's own offset.",
		parameter:   function.StringParameter{Name: "timestamp", MarkdownDescription: "A timestamp such as `" + exampleTimestamp + "`."},
		parse:       parseLeniently,
		fields: func(t time.Time) fields {
			result := calendarFields(t)
			result["unix"] = int64Value(t.Unix())
			return result
		},
	}
}

func unixTimestampParse() function.Function {
	return parseFunction[*big.Float, time.Time]{
		name:        "unix_timestamp_parse",
		summary:     "Take a Unix timestamp apart",
		description: "Returns an object with " + calendarFieldNames + " and `rfc3339`, in UTC.",
		parameter:   function.NumberParameter{Name: "unix_timestamp", MarkdownDescription: "Whole seconds since 1970-01-01T00:00:00Z."},
		parse: func(number *big.Float) (time.Time, error) {
			n, err := seconds.count(number)
			t := time.Unix(n, 0).UTC()
			if err != nil || !fitsRFC3339(t) {
				return t, fmt.Errorf("%s is not a whole number of seconds within the years 0 to %d. "+
					"Write one such as 1893456000; divide milliseconds by 1000 and take the floor",
					number.Text('g', 20), lastYear)
			}
			return t, nil
		},
		fields: func(t time.Time) fields {
			result := calendarFields(t)
			result["rfc3339"] = timestampValue(t)
			return result
		},
	}
}

func durationParse() function.Function {
	return parseFunction[string, time.Duration]{
		name:    "duration_parse",
		summary: "Express a duration in each unit",
		description: "Returns an object with the whole duration in `hours`, `minutes` and `seconds`, with fractions, " +
			"and in `milliseconds`, `microseconds` and `nanoseconds`, without.",
		parameter: function.StringParameter{Name: "duration", MarkdownDescription: "Numbers with the units `h`, `m`, `s`, `ms`, `us` or `ns`, such as `1h30m`."},
		parse: func(text string) (time.Duration, error) {
			d, err := time.ParseDuration(text)
			if err != nil {
				return 0, fmt.Errorf(`%q is not a duration of at most 292 years. Write numbers with the units h, m, s, ms, us or ns, such as "1h30m"`, text)
			}
			return d, nil
		},
		fields: func(d time.Duration) fields {
			return fields{
				"hours": types.Float64Value(d.Hours()), "minutes": types.Float64Value(d.Minutes()), "seconds": types.Float64Value(d.Seconds()),
				"milliseconds": int64Value(d.Milliseconds()), "microseconds": int64Value(d.Microseconds()), "nanoseconds": int64Value(d.Nanoseconds()),
			}
		},
	}
}
