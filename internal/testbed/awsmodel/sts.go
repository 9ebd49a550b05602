package awsmodel

import (
	"cmp"
	"fmt"
	"net/http"
	"strings"
	"time"
)

// SessionKey is the access key that the model hands out for a role.
func SessionKey(roleName string) string { return "session-of-" + roleName }

// accountOf returns the account of the role that a key was issued for, or else the model's.
func (m *Model) accountOf(request Request) string {
	return cmp.Or(m.sessions[request.AccessKey], m.options.Account)
}

func (m *Model) serveSTS(request Request) reply {
	if request.AccessKey == "" && request.Operation != AssumeRoleWithWebIdentity {
		return refuse(http.StatusForbidden, "MissingAuthenticationToken", "Request is missing Authentication Token")
	}
	if request.Operation == GetCallerIdentity {
		account := m.accountOf(request)
		return queryReply(request.Operation, struct {
			Account, Arn string
			UserID       string `xml:"UserId"`
		}{account, fmt.Sprintf("arn:aws:iam::%s:user/tester", account), "tester"})
	}
	// arn:aws:iam::ACCOUNT:role/NAME
	role := strings.Split(request.Form.Get("RoleArn"), ":")
	if len(role) != 6 || request.Form.Get("RoleSessionName") == "" {
		return refuse(http.StatusBadRequest, "ValidationError", "RoleArn and RoleSessionName are required")
	}
	key := SessionKey(strings.TrimPrefix(role[5], "role/"))
	m.sessions[key] = role[4]
	type credentials struct {
		AccessKeyID                   string `xml:"AccessKeyId"`
		SecretAccessKey, SessionToken string
		Expiration                    time.Time
	}
	// The SDK judges expiry by the real clock.
	return queryReply(request.Operation, struct{ Credentials credentials }{
		credentials{key, "fake-secret-key", "fake-token", time.Now().UTC().Add(time.Hour).Truncate(time.Second)},
	})
}
