package awsconn

import (
	"strings"

	"github.com/hashicorp/terraform-plugin-framework-validators/int64validator"
	"github.com/hashicorp/terraform-plugin-framework-validators/listvalidator"
	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/provider/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"
)

// BlockName is the name of Block in the provider's configuration.
const BlockName = "aws"

const noEffect = "Accepted so that a provider block can be copied whole. As in the official provider, it has no effect on these two resources."

// Block returns the provider's `aws` block. It has the arguments and types of
// the official provider's own configuration.
func Block() schema.Block {
	return schema.SingleNestedBlock{
		MarkdownDescription: "The connection of the `aws_*` resources. It takes the arguments and environment variables of `hashicorp/aws`.",
		Attributes: map[string]schema.Attribute{
			"region":                   text("The region of resources that set none. Else `AWS_REGION`, `AWS_DEFAULT_REGION` or the profile's."),
			"profile":                  text("The profile in the shared files. Else `AWS_PROFILE`."),
			"access_key":               text("The access key. Else `AWS_ACCESS_KEY_ID`."),
			"secret_key":               secret("The secret key. Else `AWS_SECRET_ACCESS_KEY`."),
			"token":                    secret("The session token of temporary keys. Else `AWS_SESSION_TOKEN`."),
			"shared_config_files":      textList("Files to read in place of `AWS_CONFIG_FILE` or `~/.aws/config`."),
			"shared_credentials_files": textList("Files to read in place of `AWS_SHARED_CREDENTIALS_FILE` or `~/.aws/credentials`."),
			"allowed_account_ids":      textSet("Refuse to work in any other account."),
			"forbidden_account_ids":    textSet("Refuse to work in these accounts."),
			"sts_region":               text("The region in which to call STS."),

			"s3_use_path_style": flag("Put the bucket's name in the path of the URL, not in the host."),
			"s3_us_east_1_regional_endpoint": choice("With `legacy`, reach S3 in us-east-1 at its global endpoint. "+
				"Else `AWS_S3_US_EAST_1_REGIONAL_ENDPOINT`.",
				"legacy", "regional"),
			"use_fips_endpoint":      flag("Use FIPS endpoints. Else `AWS_USE_FIPS_ENDPOINT`."),
			"use_dualstack_endpoint": flag("Use endpoints that also answer on IPv6. Else `AWS_USE_DUALSTACK_ENDPOINT`."),

			"max_retries":                        count("How often a request is tried. Else `AWS_MAX_ATTEMPTS`, the profile's, or 25."),
			"retry_mode":                         choice("`standard` or `adaptive`. Else `AWS_RETRY_MODE`.", "standard", "adaptive", "legacy"),
			"token_bucket_rate_limiter_capacity": count("The size of the SDK's budget for retries. Unlimited by default."),

			"http_proxy":       text("The proxy for HTTP, and for HTTPS if that has none. Else `HTTP_PROXY`."),
			"https_proxy":      text("The proxy for HTTPS. Else `HTTPS_PROXY`."),
			"no_proxy":         text("Hosts to reach without a proxy, separated by commas. Else `NO_PROXY`."),
			"custom_ca_bundle": text("A PEM file of the certificates to trust. Else `AWS_CA_BUNDLE`."),
			"insecure":         flag("Do not verify servers' certificates."),
			"user_agent":       textList("Products to add to the User-Agent header, as does `TF_APPEND_USER_AGENT`."),

			"ec2_metadata_service_endpoint":      text("The address of the EC2 metadata service. Else `AWS_EC2_METADATA_SERVICE_ENDPOINT`."),
			"ec2_metadata_service_endpoint_mode": choice("`IPv4` or `IPv6`. Else `AWS_EC2_METADATA_SERVICE_ENDPOINT_MODE`.", "IPv4", "IPv6"),

			"skip_credentials_validation": flag("Do not check the credentials with STS. Set `skip_requesting_account_id` too for a store that has no STS."),
			"skip_requesting_account_id":  flag("Do not ask STS for the account's id."),
			"skip_region_validation":      flag("Accept a region that is not named like one of AWS."),
			"skip_metadata_api_check":     choice("With `true`, never ask the EC2 metadata service. Else `AWS_EC2_METADATA_DISABLED`.", "true", "false", "1", "0"),

			"tag_policy_compliance": choice(noEffect, "error", "warning", "disabled"),
		},
		Blocks: map[string]schema.Block{
			"assume_role": schema.ListNestedBlock{
				MarkdownDescription: "Roles to assume, each with the credentials of the one before.",
				NestedObject: roleObject(map[string]schema.Attribute{
					"external_id":         text("The external id that the role's trust policy asks for."),
					"source_identity":     text("The source identity of the session."),
					"tags":                textMap("The session's tags."),
					"transitive_tag_keys": textSet("The tags that pass on to later sessions."),
				}),
			},
			"assume_role_with_web_identity": schema.ListNestedBlock{
				MarkdownDescription: "A role to assume with an OpenID Connect token, before any `assume_role`. Ignored if it is empty or `access_key` is set.",
				Validators:          []validator.List{listvalidator.SizeAtMost(1)},
				NestedObject: roleObject(map[string]schema.Attribute{
					"web_identity_token":      secret("The token. Else `TF_AWS_WEB_IDENTITY_TOKEN`, if no file is named."),
					"web_identity_token_file": text("A file that holds the token. Else `AWS_WEB_IDENTITY_TOKEN_FILE`."),
				}),
			},
			"endpoints": schema.SetNestedBlock{
				MarkdownDescription: "URLs to use in place of those of AWS. Only `autoscaling`, `s3`, `s3api`, `sso` and `sts` are ever called.",
				NestedObject:        endpointsObject(),
			},
			"default_tags": schema.ListNestedBlock{
				MarkdownDescription: noEffect,
				NestedObject:        schema.NestedBlockObject{Attributes: map[string]schema.Attribute{"tags": textMap("")}},
			},
			"ignore_tags": schema.ListNestedBlock{
				MarkdownDescription: noEffect,
				NestedObject:        schema.NestedBlockObject{Attributes: map[string]schema.Attribute{"keys": textSet(""), "key_prefixes": textSet("")}},
			},
		},
	}
}

// roleObject adds the arguments that both ways of assuming a role take.
func roleObject(attributes map[string]schema.Attribute) schema.NestedBlockObject {
	attributes["role_arn"] = text("The role's ARN.")
	attributes["session_name"] = text("The session's name.")
	attributes["duration"] = text("How long the session lasts, from `15m` to `12h`.")
	attributes["policy"] = text("A policy, as JSON, that narrows the session's rights.")
	attributes["policy_arns"] = textSet("Managed policies that narrow the session's rights.")
	return schema.NestedBlockObject{Attributes: attributes}
}

func endpointsObject() schema.NestedBlockObject {
	attributes := map[string]schema.Attribute{
		"autoscaling": text("Else `AWS_ENDPOINT_URL_AUTO_SCALING` or `AWS_ENDPOINT_URL`."),
		"s3":          text("Else `AWS_ENDPOINT_URL_S3` or `AWS_ENDPOINT_URL`."),
		"s3api":       text("Another name for `s3`."),
		"sso":         text("Else `AWS_ENDPOINT_URL_SSO` or `AWS_ENDPOINT_URL`."),
		"sts":         text("Else `AWS_ENDPOINT_URL_STS` or `AWS_ENDPOINT_URL`."),
	}
	unused := text("")
	for service := range strings.FieldsSeq(otherServices) {
		attributes[service] = unused
	}
	// Given the type, the framework does not work it out anew for every argument.
	object := schema.NestedBlockObject{Attributes: attributes}
	object.CustomType = object.Type()
	return object
}

func text(description string) schema.Attribute {
	return schema.StringAttribute{Optional: true, MarkdownDescription: description}
}

func secret(description string) schema.Attribute {
	return schema.StringAttribute{Optional: true, Sensitive: true, MarkdownDescription: description}
}

// choice also takes "", which the official provider reads as unset.
func choice(description string, values ...string) schema.Attribute {
	return schema.StringAttribute{Optional: true, MarkdownDescription: description,
		Validators: []validator.String{stringvalidator.OneOf(append(values, "")...)}}
}

func flag(description string) schema.Attribute {
	return schema.BoolAttribute{Optional: true, MarkdownDescription: description}
}

func count(description string) schema.Attribute {
	return schema.Int64Attribute{Optional: true, MarkdownDescription: description,
		Validators: []validator.Int64{int64validator.AtLeast(0)}}
}

func textList(description string) schema.Attribute {
	return schema.ListAttribute{Optional: true, ElementType: types.StringType, MarkdownDescription: description}
}

func textSet(description string) schema.Attribute {
	return schema.SetAttribute{Optional: true, ElementType: types.StringType, MarkdownDescription: description}
}

func textMap(description string) schema.Attribute {
	return schema.MapAttribute{Optional: true, ElementType: types.StringType, MarkdownDescription: description}
}
