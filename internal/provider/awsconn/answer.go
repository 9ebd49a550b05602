package awsconn

import (
	"bufio"
	"bytes"
	"context"
	"encoding/xml"
	"errors"
	"io"
	"net/http"
	"strings"

	"github.com/aws/smithy-go/middleware"
	smithyhttp "github.com/aws/smithy-go/transport/http"
)

// openingLength is enough for an XML declaration and the first element.
const openingLength = 1024

var errWrongService = errors.New("the endpoint did not answer as the service does: check endpoints, s3_use_path_style and the proxy")

// ExpectAnswer is an API option that fails a successful call unless its answer
// opens with an element whose name holds word. The SDK reads an empty page, or
// another document, as a list with nothing in it, which would pass as a deletion.
func ExpectAnswer(word string) func(*middleware.Stack) error {
	check := func(
		ctx context.Context, in middleware.DeserializeInput, next middleware.DeserializeHandler,
	) (middleware.DeserializeOutput, middleware.Metadata, error) {
		out, metadata, err := next.HandleDeserialize(ctx, in)
		response, ok := out.RawResponse.(*smithyhttp.Response)
		if err != nil || !ok || response.StatusCode >= http.StatusMultipleChoices {
			return out, metadata, err
		}
		body := bufio.NewReader(response.Body)
		response.Body = struct {
			io.Reader
			io.Closer
		}{body, response.Body}
		opening, err := body.Peek(openingLength)
		if err != nil && !errors.Is(err, io.EOF) {
			return out, metadata, err
		}
		if !strings.Contains(rootElement(opening), word) {
			return out, metadata, errWrongService
		}
		return out, metadata, nil
	}
	return func(stack *middleware.Stack) error {
		return stack.Deserialize.Add(middleware.DeserializeMiddlewareFunc("ExpectAnswer", check), middleware.After)
	}
}

// rootElement returns the name of a document's first element, or "".
func rootElement(document []byte) string {
	decoder := xml.NewDecoder(bytes.NewReader(document))
	for {
		token, err := decoder.RawToken()
		if err != nil {
			return ""
		}
		if element, ok := token.(xml.StartElement); ok {
			return element.Name.Local
		}
	}
}
