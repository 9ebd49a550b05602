package bucketlifecycle

import (
	"maps"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"

	"terraform.local/asplanned/internal/provider/awsconn"
)

// toAPI returns the smallest request that means l's rules.
func (l lifecycle) toAPI() []types.LifecycleRule {
	rules := make([]types.LifecycleRule, len(l.rules))
	for i, r := range l.rules {
		rules[i] = r.toAPI()
	}
	return rules
}

func (r rule) toAPI() types.LifecycleRule {
	sent := types.LifecycleRule{ID: &r.id, Status: types.ExpirationStatus(r.status)}
	if r.filter.form == oldPrefix {
		sent.Prefix = &r.filter.prefix //nolint:staticcheck // deprecated, but what the user wrote
	} else {
		sent.Filter = r.filter.toAPI()
	}
	switch {
	case r.expires():
		e := r.expiration
		sent.Expiration = &types.LifecycleExpiration{Date: awsconn.Optional(e.date),
			Days: awsconn.Optional(e.days), ExpiredObjectDeleteMarker: awsconn.Optional(e.marker)}
	case !r.hasAction():
		// S3 wants an action, and takes this one, which does nothing.
		sent.Expiration = &types.LifecycleExpiration{ExpiredObjectDeleteMarker: new(false)}
	}
	for _, t := range r.transitions {
		move := types.Transition{StorageClass: types.TransitionStorageClass(t.class), Date: awsconn.Optional(t.date)}
		if move.Date == nil {
			move.Days = &t.days
		}
		sent.Transitions = append(sent.Transitions, move)
	}
	if e := r.noncurrentExpiration; e != nil {
		sent.NoncurrentVersionExpiration = &types.NoncurrentVersionExpiration{NoncurrentDays: &e.days, NewerNoncurrentVersions: awsconn.Optional(e.newer)}
	}
	for _, t := range r.noncurrentTransitions {
		sent.NoncurrentVersionTransitions = append(sent.NoncurrentVersionTransitions, types.NoncurrentVersionTransition{
			StorageClass: types.TransitionStorageClass(t.class), NoncurrentDays: &t.days, NewerNoncurrentVersions: awsconn.Optional(t.newer),
		})
	}
	if r.abortDays != 0 {
		sent.AbortIncompleteMultipartUpload = &types.AbortIncompleteMultipartUpload{DaysAfterInitiation: &r.abortDays}
	}
	return sent
}

func (f filter) toAPI() *types.LifecycleRuleFilter {
	var tags []types.Tag
	for _, key := range slices.Sorted(maps.Keys(f.tags)) {
		tags = append(tags, types.Tag{Key: &key, Value: new(f.tags[key])})
	}
	prefix, below := awsconn.Optional(f.prefix), awsconn.Optional(f.below)
	switch {
	case f.predicates() > 1:
		return &types.LifecycleRuleFilter{And: &types.LifecycleRuleAndOperator{Prefix: prefix, Tags: tags, ObjectSizeGreaterThan: f.above, ObjectSizeLessThan: below}}
	case len(tags) == 1:
		return &types.LifecycleRuleFilter{Tag: &tags[0]}
	}
	return &types.LifecycleRuleFilter{Prefix: prefix, ObjectSizeGreaterThan: f.above, ObjectSizeLessThan: below}
}

func ruleFromAPI(found types.LifecycleRule) rule {
	r := rule{id: aws.ToString(found.ID), status: string(found.Status), filter: filterFromAPI(found)}
	if e := found.Expiration; e != nil {
		r.expiration = &expiration{date: dateFromAPI(e.Date), days: aws.ToInt32(e.Days), marker: aws.ToBool(e.ExpiredObjectDeleteMarker)}
	}
	for _, t := range found.Transitions {
		r.transitions = append(r.transitions, transition{class: string(t.StorageClass), date: dateFromAPI(t.Date), days: aws.ToInt32(t.Days)})
	}
	if e := found.NoncurrentVersionExpiration; e != nil {
		r.noncurrentExpiration = &noncurrent{days: aws.ToInt32(e.NoncurrentDays), newer: aws.ToInt32(e.NewerNoncurrentVersions)}
	}
	for _, t := range found.NoncurrentVersionTransitions {
		r.noncurrentTransitions = append(r.noncurrentTransitions,
			noncurrent{class: string(t.StorageClass), days: aws.ToInt32(t.NoncurrentDays), newer: aws.ToInt32(t.NewerNoncurrentVersions)})
	}
	if abort := found.AbortIncompleteMultipartUpload; abort != nil {
		r.abortDays = aws.ToInt32(abort.DaysAfterInitiation)
	}
	return r
}

func dateFromAPI(date *time.Time) time.Time { return aws.ToTime(date).UTC() }

// filterFromAPI tells the forms apart as the official provider does, which
// sends an empty Filter for no block and an empty Prefix for an empty block.
func filterFromAPI(found types.LifecycleRule) filter {
	if prefix := aws.ToString(found.Prefix); prefix != "" { //nolint:staticcheck // deprecated, but still served
		return filter{prefix: prefix, form: oldPrefix}
	}
	if found.Filter == nil {
		return filter{}
	}
	plain := found.Filter
	f := filter{prefix: aws.ToString(plain.Prefix), above: plain.ObjectSizeGreaterThan, below: aws.ToInt64(plain.ObjectSizeLessThan), form: plainFilter}
	var tags []types.Tag
	if plain.Tag != nil {
		tags = append(tags, *plain.Tag)
	}
	if and := plain.And; and != nil {
		f = filter{prefix: aws.ToString(and.Prefix), above: and.ObjectSizeGreaterThan, below: aws.ToInt64(and.ObjectSizeLessThan), form: andFilter}
		tags = and.Tags
	}
	f.tags = map[string]string{}
	for _, tag := range tags {
		f.tags[aws.ToString(tag.Key)] = aws.ToString(tag.Value)
	}
	if f.predicates() == 0 && plain.Prefix == nil && plain.And == nil {
		f.form = noFilter
	}
	return f
}
