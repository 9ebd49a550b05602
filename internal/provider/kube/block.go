// Package kube connects to a Kubernetes API server: the provider's kubernetes
// block, discovery, and the few requests that a manifest needs.
//
// It takes kubeconfig handling and authentication from client-go, and speaks
// plain REST on top. The typed and discovery clients would double the size of a
// binary that Terraform checksums on every command.
package kube

import (
	"github.com/hashicorp/terraform-plugin-framework/provider/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"
)

// BlockName is the name of the connection's block in the provider.
const BlockName = "kubernetes"

// Block returns the schema of the connection's block.
func Block() schema.Block {
	text := func(description string) schema.Attribute {
		return schema.StringAttribute{Optional: true, MarkdownDescription: description}
	}
	secret := func(description string) schema.Attribute {
		return schema.StringAttribute{Optional: true, Sensitive: true, MarkdownDescription: description}
	}
	texts := func(description string) schema.Attribute {
		return schema.ListAttribute{ElementType: types.StringType, Optional: true, MarkdownDescription: description}
	}
	return schema.SingleNestedBlock{
		MarkdownDescription: "The cluster of `kubernetes_manifest`. An argument that is not set is taken from its environment variable.",
		Attributes: map[string]schema.Attribute{
			"config_path":              text("A kubeconfig file. None is read by default. Variable: `KUBE_CONFIG_PATH`."),
			"config_paths":             texts("Kubeconfig files to merge, unless `config_path` is set. Variable: `KUBE_CONFIG_PATHS`."),
			"config_context":           text("The context to use instead of the current one. Variable: `KUBE_CTX`."),
			"config_context_cluster":   text("The cluster to use instead of the context's. Variable: `KUBE_CTX_CLUSTER`."),
			"config_context_auth_info": text("Must agree with `KUBE_CTX_AUTH_INFO`, or else with the context's user."),
			"host":                     text("The API server's URL. Variable: `KUBE_HOST`."),
			"cluster_ca_certificate":   text("The PEM certificates that sign the server's. Variable: `KUBE_CLUSTER_CA_CERT_DATA`."),
			"tls_server_name":          text("The name to expect in the server's certificate. Variable: `KUBE_TLS_SERVER_NAME`."),
			"proxy_url":                text("An `http`, `https` or `socks5` proxy. Variable: `KUBE_PROXY_URL`."),
			"client_certificate":       text("A PEM client certificate. Variable: `KUBE_CLIENT_CERT_DATA`."),
			"client_key":               secret("The PEM key of the client certificate. Variable: `KUBE_CLIENT_KEY_DATA`."),
			"token":                    secret("A bearer token. Variable: `KUBE_TOKEN`."),
			"username":                 text("The user for basic authentication. Variable: `KUBE_USERNAME`."),
			"password":                 secret("The password for basic authentication. Variable: `KUBE_PASSWORD`."),
			"insecure": schema.BoolAttribute{
				Optional:            true,
				MarkdownDescription: "Accept any server certificate. Variable: `KUBE_INSECURE`.",
			},
			"object_fields": texts("The paths that `object` keeps besides the object's name, such as `spec.clusterIP`. " +
				"By default it keeps all. `[]` gives the shortest plans and the smallest state."),
			"strict_drift": schema.BoolAttribute{
				Optional:            true,
				MarkdownDescription: "Warn of each key or item that somebody else has added to a map or a list of a manifest. The default is `false`.",
			},
			"dry_run": schema.BoolAttribute{
				Optional: true,
				MarkdownDescription: "`true` also sends dry runs to aggregated API servers, which may store " +
					"them, and `false` sends none. By default only built-in kinds and custom resources get them.",
			},
		},
		Blocks: map[string]schema.Block{
			"exec": schema.ListNestedBlock{
				MarkdownDescription: "A program that prints credentials. At most one.",
				NestedObject: schema.NestedBlockObject{Attributes: map[string]schema.Attribute{
					"api_version": schema.StringAttribute{
						Required:            true,
						MarkdownDescription: "The version of its `ExecCredential`, such as `client.authentication.k8s.io/v1`.",
					},
					"command": schema.StringAttribute{Required: true, MarkdownDescription: "The program."},
					"args":    texts("Its arguments."),
					"env":     schema.MapAttribute{ElementType: types.StringType, Optional: true, MarkdownDescription: "Further environment variables for it."},
				}},
			},
		},
	}
}
