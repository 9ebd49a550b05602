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

// run answers a call of a function with one argument.
func run[A any](ctx context.Context, req function.RunRequest, resp *function.RunResponse, compute func(A) (fields, error)) {
	var argument A
	if resp.Error = req.Arguments.Get(ctx, &argument); resp.Error != nil {
		return
	}
	result, err := compute(argument)
	if err != nil {
		resp.Error = function.NewArgumentFuncError(0, err.Error())
		return
	}
	resp.Error = resp.Result.Set(ctx, types.ObjectValueMust(result.attributeTypes(ctx), result))
}

func calendarFields(t time.Time) fields {
	isoYear, isoWeek := t.ISOWeek()
	return fields{
		"year": whole(t.Year()), "year_day": whole(t.YearDay()),
		"month": whole(t.Month()), "month_name": types.StringValue(t.Month().String()), "day": whole(t.Day()),
		"weekday": whole(t.Weekday()), "weekday_name": types.StringValue(t.Weekday().String()),
		"hour": whole(t.Hour()), "minute": whole(t.Minute()), "second": whole(t.Second()),
		"iso_year": whole(isoYear), "iso_week": whole(isoWeek),
	}
}

const calendarFieldNames = "`year`, `year_day`, `month`, `month_name`, `day`, `weekday` (0 is Sunday), `weekday_name`, " +
	"`hour`, `minute`, `second`, `iso_year`, `iso_week`"

type rfc3339Parse struct{}

func (rfc3339Parse) Metadata(_ context.Context, _ function.MetadataRequest, resp *function.MetadataResponse) {
	resp.Name = "rfc3339_parse"
}

func (f rfc3339Parse) Definition(ctx context.Context, _ function.DefinitionRequest, resp *function.DefinitionResponse) {
	resp.Definition = function.Definition{
		Summary:             "Take an RFC 3339 timestamp apart",
		MarkdownDescription: "Returns an object with " + calendarFieldNames + " and `unix`, in the timestamp's own offset.",
		Parameters: []function.Parameter{
			function.StringParameter{Name: "timestamp", MarkdownDescription: "A timestamp such as `" + exampleTimestamp + "`."},
		},
		Return: function.ObjectReturn{AttributeTypes: f.result(time.Time{}).attributeTypes(ctx)},
	}
}

func (rfc3339Parse) result(t time.Time) fields {
	result := calendarFields(t)
	result["unix"] = whole(t.Unix())
	return result
}

func (f rfc3339Parse) Run(ctx context.Context, req function.RunRequest, resp *function.RunResponse) {
	run(ctx, req, resp, func(text string) (fields, error) {
		t, err := parseLeniently(text)
		return f.result(t), err
	})
}

type unixTimestampParse struct{}

func (unixTimestampParse) Metadata(_ context.Context, _ function.MetadataRequest, resp *function.MetadataResponse) {
	resp.Name = "unix_timestamp_parse"
}

func (f unixTimestampParse) Definition(ctx context.Context, _ function.DefinitionRequest, resp *function.DefinitionResponse) {
	resp.Definition = function.Definition{
		Summary:             "Take a Unix timestamp apart",
		MarkdownDescription: "Returns an object with " + calendarFieldNames + " and `rfc3339`, in UTC.",
		Parameters: []function.Parameter{
			function.NumberParameter{Name: "unix_timestamp", MarkdownDescription: "Whole seconds since 1970-01-01T00:00:00Z."},
		},
		Return: function.ObjectReturn{AttributeTypes: f.result(time.Time{}).attributeTypes(ctx)},
	}
}

func (unixTimestampParse) result(t time.Time) fields {
	result := calendarFields(t)
	result["rfc3339"] = timestampValue(t)
	return result
}

func (f unixTimestampParse) Run(ctx context.Context, req function.RunRequest, resp *function.RunResponse) {
	run(ctx, req, resp, func(number *big.Float) (fields, error) {
		n, err := seconds.count(number)
		t := time.Unix(n, 0).UTC()
		if err != nil || !writable(t) {
			return nil, fmt.Errorf("%s is not a whole number of seconds within the years 0 to %d. Write one such as 1893456000; divide milliseconds by 1000 and take the floor",
				number.Text('g', 20), lastYear)
		}
		return f.result(t), nil
	})
}

type durationParse struct{}

func (durationParse) Metadata(_ context.Context, _ function.MetadataRequest, resp *function.MetadataResponse) {
	resp.Name = "duration_parse"
}

func (f durationParse) Definition(ctx context.Context, _ function.DefinitionRequest, resp *function.DefinitionResponse) {
	resp.Definition = function.Definition{
		Summary: "Express a duration in each unit",
		MarkdownDescription: "Returns an object with the whole duration in `hours`, `minutes` and `seconds`, with fractions, " +
			"and in `milliseconds`, `microseconds` and `nanoseconds`, without.",
		Parameters: []function.Parameter{
			function.StringParameter{Name: "duration", MarkdownDescription: "Numbers with the units `h`, `m`, `s`, `ms`, `us` or `ns`, such as `1h30m`."},
		},
		Return: function.ObjectReturn{AttributeTypes: f.result(0).attributeTypes(ctx)},
	}
}

func (durationParse) result(d time.Duration) fields {
	return fields{
		"hours": types.Float64Value(d.Hours()), "minutes": types.Float64Value(d.Minutes()), "seconds": types.Float64Value(d.Seconds()),
		"milliseconds": whole(d.Milliseconds()), "microseconds": whole(d.Microseconds()), "nanoseconds": whole(d.Nanoseconds()),
	}
}

func (f durationParse) Run(ctx context.Context, req function.RunRequest, resp *function.RunResponse) {
	run(ctx, req, resp, func(text string) (fields, error) {
		d, err := time.ParseDuration(text)
		if err != nil {
			return nil, fmt.Errorf(`%q is not a duration of at most 292 years. Write numbers with the units h, m, s, ms, us or ns, such as "1h30m"`, text)
		}
		return f.result(d), nil
	})
}
