package awsmodel

import (
	"encoding/xml"
	"fmt"
	"slices"
	"time"
	"unicode/utf8"
)

type rule struct {
	XMLName     xml.Name `xml:"Rule"`
	ID          string
	Prefix      *string
	Filter      *filter
	Status      string
	Transitions []transition `xml:"Transition"`
	Expiration  *struct {
		Date                      *time.Time
		Days                      *int32
		ExpiredObjectDeleteMarker *bool
	}
	NoncurrentVersionTransitions   []noncurrent `xml:"NoncurrentVersionTransition"`
	NoncurrentVersionExpiration    *noncurrent
	AbortIncompleteMultipartUpload *struct{ DaysAfterInitiation *int32 }
}

type filter struct {
	predicates
	And *predicates
}

type predicates struct {
	Prefix                *string
	Tags                  []struct{ Key, Value string } `xml:"Tag"`
	ObjectSizeGreaterThan *int64
	ObjectSizeLessThan    *int64
}

type transition struct {
	Date         *time.Time
	Days         *int32
	StorageClass string
}

type noncurrent struct {
	NoncurrentDays          *int32
	NewerNoncurrentVersions *int32
	StorageClass            string `xml:",omitempty"`
}

func count(conditions ...bool) int {
	return len(slices.DeleteFunc(conditions, func(holds bool) bool { return !holds }))
}

func (p predicates) count() int {
	return len(p.Tags) + count(p.Prefix != nil, p.ObjectSizeGreaterThan != nil, p.ObjectSizeLessThan != nil)
}

func (r rule) predicates() predicates {
	switch {
	case r.Filter == nil:
		return predicates{}
	case r.Filter.And != nil:
		return *r.Filter.And
	}
	return r.Filter.predicates
}

// A validation holds the first reason to refuse a configuration.
type validation struct{ refusal *refusal }

func (v *validation) refuseIf(broken bool, code, message string) {
	if broken && v.refusal == nil {
		v.refusal = &refusal{Code: code, Message: message}
	}
}

const (
	malformed       = "MalformedXML"
	invalidArgument = "InvalidArgument"
	invalidRequest  = "InvalidRequest"
)

func checkRules(rules []rule, directory bool) *refusal {
	var v validation
	v.refuseIf(len(rules) == 0 || len(rules) > 1000, malformed, "a configuration holds 1 to 1000 rules")
	ids := map[string]bool{}
	for _, r := range rules {
		v.refuseIf(r.ID != "" && ids[r.ID], invalidArgument, "Rule ID must be unique")
		ids[r.ID] = true
		v.refuseIf(utf8.RuneCountInString(r.ID) > 255, invalidArgument, "ID length should not exceed allowed limit of 255")
		v.refuseIf(r.Status != "Enabled" && r.Status != "Disabled", malformed, "the status is Enabled or Disabled")
		v.refuseIf((r.Filter == nil) != (rules[0].Filter == nil), invalidRequest, "Base level prefix cannot be used in Lifecycle V2")
		v.checkFilter(r)
		v.checkActions(r)
		v.checkTiming(r)
		v.refuseIf(directory && (len(r.predicates().Tags)+len(r.Transitions)+len(r.NoncurrentVersionTransitions) > 0 || r.NoncurrentVersionExpiration != nil),
			invalidRequest, "a directory bucket takes no tags, transitions or version expiry")
		v.refuseIf(directory && r.Expiration != nil && r.Expiration.Date != nil, invalidRequest, "a directory bucket takes no expiration date")
		if v.refusal != nil {
			v.refusal.Message += fmt.Sprintf(" (rule %q)", r.ID)
			break
		}
	}
	return v.refusal
}

func (v *validation) checkFilter(r rule) {
	v.refuseIf((r.Filter == nil) == (r.Prefix == nil), malformed, "a rule has either a Filter or a Prefix")
	if f := r.Filter; f != nil {
		v.refuseIf(f.count()+count(f.And != nil) > 1, malformed, "a Filter holds at most one predicate")
		v.refuseIf(f.And != nil && f.And.count() < 2, malformed, "And needs two or more predicates")
	}
	p := r.predicates()
	above, below := p.ObjectSizeGreaterThan, p.ObjectSizeLessThan
	v.refuseIf((above != nil && *above < 0) || (below != nil && *below < 1), invalidRequest, "an object size is out of range")
	v.refuseIf(above != nil && below != nil && *above >= *below, invalidRequest, "ObjectSizeGreaterThan must be less than ObjectSizeLessThan")
	keys := map[string]bool{"": true}
	for _, tag := range p.Tags {
		v.refuseIf(keys[tag.Key], invalidRequest, "tag keys must be distinct and not empty")
		keys[tag.Key] = true
	}
}

func (v *validation) checkActions(r rule) {
	expiration, abort := r.Expiration, r.AbortIncompleteMultipartUpload
	v.refuseIf(len(r.Transitions)+len(r.NoncurrentVersionTransitions)+count(expiration != nil, abort != nil, r.NoncurrentVersionExpiration != nil) == 0,
		invalidRequest, "At least one action needs to be specified in a rule")
	p := r.predicates()
	narrowed := p.count() > count(p.Prefix != nil)
	if expiration != nil {
		marker := expiration.ExpiredObjectDeleteMarker
		v.refuseIf(count(expiration.Date != nil, expiration.Days != nil, marker != nil) != 1, malformed,
			"an Expiration holds exactly one of Date, Days and ExpiredObjectDeleteMarker")
		v.refuseIf(expiration.Days != nil && *expiration.Days < 1, invalidArgument, "'Days' for Expiration action must be a positive integer")
		v.refuseIf(narrowed && marker != nil && *marker, invalidRequest, "ExpiredObjectDeleteMarker cannot be specified with tags or object size")
	}
	if abort != nil {
		v.refuseIf(abort.DaysAfterInitiation == nil || *abort.DaysAfterInitiation < 1, invalidArgument, "'DaysAfterInitiation' must be a positive integer")
		v.refuseIf(narrowed, invalidRequest, "AbortIncompleteMultipartUpload cannot be specified with tags or object size")
	}
	if r.NoncurrentVersionExpiration != nil {
		v.checkNoncurrent(r, *r.NoncurrentVersionExpiration, 1)
	}
	var classes, noncurrentClasses []string
	for _, t := range r.Transitions {
		classes = append(classes, t.StorageClass)
	}
	for _, t := range r.NoncurrentVersionTransitions {
		v.checkNoncurrent(r, t, 0)
		noncurrentClasses = append(noncurrentClasses, t.StorageClass)
	}
	v.checkClasses(classes)
	v.checkClasses(noncurrentClasses)
}

func (v *validation) checkNoncurrent(r rule, action noncurrent, fewestDays int32) {
	v.refuseIf(action.NoncurrentDays == nil || *action.NoncurrentDays < fewestDays, invalidArgument, "'NoncurrentDays' is missing or too small")
	if newer := action.NewerNoncurrentVersions; newer != nil {
		v.refuseIf(*newer < 1, invalidArgument, "'NewerNoncurrentVersions' must be a positive integer")
		v.refuseIf(r.Filter == nil, invalidRequest, "NewerNoncurrentVersions element can only be used in Lifecycle V2")
	}
}

func (v *validation) checkClasses(classes []string) {
	known := []string{"STANDARD_IA", "ONEZONE_IA", "INTELLIGENT_TIERING", "GLACIER_IR", "GLACIER", "DEEP_ARCHIVE"}
	for i, class := range classes {
		v.refuseIf(!slices.Contains(known, class), malformed, "unknown storage class")
		v.refuseIf(slices.Contains(classes[:i], class), invalidRequest, "'StorageClass' must be different for each transition")
	}
}

func (v *validation) checkTiming(r rule) {
	var byDate, byDays bool
	note := func(date *time.Time, days *int32) {
		byDate, byDays = byDate || date != nil, byDays || days != nil
		v.refuseIf(date != nil && !date.Equal(date.Truncate(24*time.Hour)), invalidArgument, "'Date' must be at midnight GMT")
	}
	if r.Expiration != nil {
		note(r.Expiration.Date, r.Expiration.Days)
	}
	for _, t := range r.Transitions {
		v.refuseIf((t.Date == nil) == (t.Days == nil), malformed, "a Transition holds either Date or Days")
		v.refuseIf(t.Days != nil && *t.Days < 0, invalidArgument, "'Days' in Transition action must be nonnegative")
		note(t.Date, t.Days)
	}
	v.refuseIf(byDate && byDays, invalidRequest, "Found mixed 'Date' and 'Days' based Expiration and Transition actions")
}
