// Orders tea with types that are generated from the gateway's OpenRPC document.
//
//	export TABWIRE_TOKEN=...
//	go generate && go run . URL_OF_shop.html
package main

//go:generate sh generate.sh

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"log"
	"net/http"
	"os"
	"strings"
	"time"
)

var client = http.Client{Timeout: time.Minute}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func call[Result any](method string, params any) Result {
	endpoint := "http" + strings.TrimPrefix(cmp.Or(os.Getenv("TABWIRE_URL"), "ws://127.0.0.1:9777/rpc"), "ws")
	body := must(json.Marshal(map[string]any{"jsonrpc": "2.0", "id": 1, "method": method, "params": params}))
	request := must(http.NewRequest(http.MethodPost, endpoint, bytes.NewReader(body)))
	request.Header.Set("Authorization", "Bearer "+strings.TrimSpace(os.Getenv("TABWIRE_TOKEN")))
	request.Header.Set("Content-Type", "application/json")
	response := must(client.Do(request))
	defer response.Body.Close()

	var reply struct {
		Result Result
		Error  *struct {
			Message string
			Data    struct{ Hint string }
		}
	}
	if err := json.NewDecoder(response.Body).Decode(&reply); err != nil {
		log.Fatalf("%s: %s: %v", method, response.Status, err)
	}
	if reply.Error != nil {
		log.Fatalf("%s: %s %s", method, reply.Error.Message, reply.Error.Data.Hint)
	}
	return reply.Result
}

func main() {
	if len(os.Args) != 2 {
		log.Fatal("Give the URL of shop.html.")
	}
	opened := call[SessionOpenResult]("session.open", SessionOpenParams{})
	call[NavigationResult]("page.navigate", PageNavigateParams{Tab: opened.Tab, Url: os.Args[1]})
	call[InputFillResult]("input.fill", InputFillParams{
		Tab:   opened.Tab,
		Find:  &FindTarget{Role: new("textbox"), Name: new("City")},
		Value: new("Bodø"),
	})
	clicked := call[ActionResult]("input.click", InputClickParams{Tab: opened.Tab, Selector: new("button"), Settle: new(true)})
	fmt.Println(*clicked.Changes)
	call[SessionCloseResult]("session.close", SessionCloseParams{Session: opened.Session})
}
