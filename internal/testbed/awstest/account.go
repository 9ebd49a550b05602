package awstest

import (
	"context"
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/s3"

	"terraform.local/asplanned/internal/testbed/awsmodel"
	"terraform.local/asplanned/internal/testbed/cli"
	"terraform.local/asplanned/internal/testbed/clitest"
)

// variablePrefix starts the variables that name a real account. None of the
// usual AWS_ variables or files ever leads a test to one.
const variablePrefix = "ASPLANNED_AWS_"

// An Account is a bed for tests that ask nothing of the model but its API, and
// so can run on AWS itself. There, Model and Clock are nil.
type Account struct {
	*Bed
	Bucket, Group string
	S3            *s3.Client
	AutoScaling   *autoscaling.Client
}

// realAccount gives the one bucket and the one group to one test at a time.
var realAccount sync.Mutex

// NewAccount returns a bed on the model or, if ASPLANNED_AWS_ACCOUNT names one,
// on a real account.
func NewAccount(t testing.TB) *Account {
	t.Helper()
	return NewAccountWith(t, awsmodel.Options{})
}

// NewAccountWith is NewAccount with options for the model.
func NewAccountWith(t testing.TB, options awsmodel.Options) *Account {
	t.Helper()
	if os.Getenv(variablePrefix+"ACCOUNT") != "" {
		return newRealAccount(t)
	}
	options.AnyName = true
	b := New(t, options)
	return newAccount(b, "bucket", "group", aws.Config{
		Region: awsmodel.Region, BaseEndpoint: &b.Model.URL,
		Credentials: credentials.NewStaticCredentialsProvider(cli.FakeAccessKey, cli.FakeSecretKey, ""),
	})
}

func newAccount(b *Bed, bucket, group string, config aws.Config) *Account {
	return &Account{Bed: b, Bucket: bucket, Group: group, S3: s3.NewFromConfig(config), AutoScaling: autoscaling.NewFromConfig(config)}
}

func newRealAccount(t testing.TB) *Account {
	t.Helper()
	need := func(name string) string {
		value := os.Getenv(variablePrefix + name)
		if value == "" {
			t.Fatalf("%[1]sACCOUNT is set, so %[1]s%[2]s must be too", variablePrefix, name)
		}
		return value
	}
	account, region, bucket, group := need("ACCOUNT"), need("REGION"), need("BUCKET"), need("GROUP")
	key, secret, token := need("ACCESS_KEY_ID"), need("SECRET_ACCESS_KEY"), os.Getenv(variablePrefix+"SESSION_TOKEN")
	realAccount.Lock()
	t.Cleanup(realAccount.Unlock)
	b := newBed(t, time.Now)
	b.Connect(fmt.Sprintf("region = %q\nallowed_account_ids = [%q]\naccess_key = %q\nsecret_key = %q\ntoken = %q", region, account, key, secret, token))
	t.Cleanup(func() {
		if _, err := b.Workspace.Run(context.WithoutCancel(t.Context()), "destroy", "-auto-approve", "-refresh=false"); err != nil {
			t.Errorf("cleaning up the account: %v", err)
		}
	})
	return newAccount(b, bucket, group, aws.Config{Region: region, Credentials: credentials.NewStaticCredentialsProvider(key, secret, token)})
}

// Case returns testdata/NAME.tf, for this account's bucket and group.
func (a *Account) Case(name string) string {
	a.t.Helper()
	return strings.NewReplacer(`"bucket"`, `"`+a.Bucket+`"`, `"group"`, `"`+a.Group+`"`).Replace(clitest.ReadFile(a.t, "testdata/"+name+".tf"))
}
