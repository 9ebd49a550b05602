package bucketlifecycle

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework-timeouts/resource/timeouts"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform.local/asplanned/internal/provider/awsresource"
)

// The names that more than one file spells.
const (
	minimumSizeName = "transition_default_minimum_object_size"
	ownerName       = "expected_bucket_owner"

	abortName                = "abort_incomplete_multipart_upload"
	noncurrentExpirationName = "noncurrent_version_expiration"
	noncurrentTransitionName = "noncurrent_version_transition"
	newerName                = "newer_noncurrent_versions"
	markerName               = "expired_object_delete_marker"
	aboveName                = "object_size_greater_than"
	belowName                = "object_size_less_than"
)

type (
	attributes = map[string]schema.Attribute
	blocks     = map[string]schema.Block
)

// resourceSchema has the official types and roles. It has no validators or plan
// modifiers: those see one position of the list, and cannot name a rule's id.
// For the same reason, it is validate that holds numbers to whole ones.
func resourceSchema(ctx context.Context) schema.Schema {
	return schema.Schema{
		Version:             1,
		MarkdownDescription: "All lifecycle rules of one S3 bucket.",
		Attributes: attributes{
			"id":      schema.StringAttribute{Computed: true, MarkdownDescription: "The bucket, then a comma and `expected_bucket_owner` if that is set."},
			"bucket":  requiredText("The bucket's name. Changing it replaces the resource."),
			"region":  awsresource.RegionAttribute(),
			ownerName: optionalText("The account that must own the bucket, or else S3 refuses each request."),
			minimumSizeName: optionalText("Which objects under 128 KB may transition: none with `all_storage_classes_128K`, the default, " +
				"or those bound for Glacier Flexible Retrieval or Deep Archive with `varies_by_storage_class`."),
		},
		Blocks: blocks{
			"rule": ruleBlock(),
			"timeouts": timeouts.Block(ctx, timeouts.Opts{
				Create: true, CreateDescription: "How long a create may take, such as `10m`. Three minutes by default.",
				Update: true, UpdateDescription: "How long an update may take. Three minutes by default.",
			}),
		},
	}
}

func ruleBlock() schema.Block {
	date := schema.StringAttribute{Optional: true, MarkdownDescription: "The date, in RFC 3339. It must fall on midnight UTC."}
	class := requiredText("`STANDARD_IA`, `ONEZONE_IA`, `INTELLIGENT_TIERING`, `GLACIER_IR`, `GLACIER` or `DEEP_ARCHIVE`.")
	noncurrentDays := schema.NumberAttribute{Required: true, MarkdownDescription: "Days since the version became noncurrent."}
	newer := schema.NumberAttribute{Optional: true, MarkdownDescription: "How many of the newest noncurrent versions to spare."}
	return listBlock("A rule. There must be 1 to 1,000, each with an action.", attributes{
		"id":     requiredText("The rule's name, unique in the bucket."),
		"status": requiredText("`Enabled` or `Disabled`."),
		"prefix": optionalText("The old form of `filter { prefix }`. Either every rule uses it, or none."),
	}, blocks{
		"filter": filterBlock(),
		"expiration": listBlock("Deletes current objects. It takes one of its arguments; with none it does nothing.", attributes{
			"date":     date,
			"days":     schema.NumberAttribute{Optional: true, Computed: true, MarkdownDescription: "The objects' age in days. 0 means unset."},
			markerName: schema.BoolAttribute{Optional: true, Computed: true, MarkdownDescription: "Removes delete markers that have no versions left."},
		}, nil),
		"transition": schema.SetNestedBlock{
			MarkdownDescription: "Moves current objects to another storage class.",
			NestedObject: blockObject(attributes{
				"date":          date,
				"days":          schema.NumberAttribute{Optional: true, Computed: true, MarkdownDescription: "The objects' age in days. Without `date`, 0 by default."},
				"storage_class": class,
			}, nil),
		},
		noncurrentExpirationName: listBlock("Deletes noncurrent versions.", attributes{"noncurrent_days": noncurrentDays, newerName: newer}, nil),
		noncurrentTransitionName: schema.SetNestedBlock{
			MarkdownDescription: "Moves noncurrent versions to another storage class.",
			NestedObject:        blockObject(attributes{"noncurrent_days": noncurrentDays, newerName: newer, "storage_class": class}, nil),
		},
		abortName: listBlock("Aborts multipart uploads that were never completed.", attributes{
			"days_after_initiation": schema.NumberAttribute{Optional: true, MarkdownDescription: "Days since the upload began."},
		}, nil),
	})
}

func filterBlock() schema.Block {
	prefix := optionalText("The start of the objects' keys.")
	above := schema.NumberAttribute{Optional: true, Computed: true, MarkdownDescription: "A size in bytes that the objects exceed."}
	below := schema.NumberAttribute{Optional: true, Computed: true, MarkdownDescription: "A size in bytes that the objects stay under."}
	return listBlock("Picks objects by one predicate, or by several in `and`. With none, the rule covers the whole bucket.",
		attributes{"prefix": prefix, aboveName: above, belowName: below},
		blocks{
			"tag": listBlock("A tag that the objects have.", attributes{"key": requiredText("The tag's key."), "value": requiredText("The tag's value.")}, nil),
			"and": listBlock("Predicates that must all hold.", attributes{
				"prefix": prefix, aboveName: above, belowName: below,
				"tags": schema.MapAttribute{Optional: true, ElementType: types.StringType, MarkdownDescription: "Tags that the objects have."},
			}, nil),
		})
}

func listBlock(description string, a attributes, b blocks) schema.Block {
	return fastList{schema.ListNestedBlock{MarkdownDescription: description, NestedObject: blockObject(a, b)}}
}

func requiredText(description string) schema.Attribute {
	return schema.StringAttribute{Required: true, MarkdownDescription: description}
}

func optionalText(description string) schema.Attribute {
	return schema.StringAttribute{Optional: true, Computed: true, MarkdownDescription: description}
}
