package kube

import (
	"cmp"
	"errors"
	"fmt"

	"k8s.io/client-go/tools/clientcmd"
)

// checkUser refuses two settings that the typed resources of hashicorp/kubernetes follow and its
// kubernetes_manifest ignores. Following them would change the user of an adopted resource, and
// ignoring them would sign in as somebody else than the block says.
func (s Settings) checkUser(kubeconfig clientcmd.ClientConfig, getenv func(string) string) error {
	if s.Username == nil && getenv("KUBE_USERNAME") == "" && getenv("KUBE_USER") != "" {
		return errors.New("KUBE_USER is set, but the official kubernetes_manifest signs in without it. " +
			"To use that name, set KUBE_USERNAME too. Otherwise unset it")
	}
	if s.ContextAuthInfo == nil {
		return nil
	}
	loaded, err := kubeconfig.RawConfig()
	if err != nil {
		return nil //nolint:nilerr // the caller reports it, without quoting the file
	}
	var contextUser string
	current := cmp.Or(valueOr(s.Context, getenv("KUBE_CTX")), loaded.CurrentContext)
	if context := loaded.Contexts[current]; context != nil {
		contextUser = context.AuthInfo
	}
	named, official := cmp.Or(*s.ContextAuthInfo, contextUser), cmp.Or(getenv("KUBE_CTX_AUTH_INFO"), contextUser)
	if named == official {
		return nil
	}
	return fmt.Errorf("config_context_auth_info names the user %[1]q, but the official kubernetes_manifest "+
		"ignores it and signs in as %[2]q. To use %[1]q, set KUBE_CTX_AUTH_INFO to it, or choose a context "+
		"with that user. Otherwise remove the argument", named, official)
}
