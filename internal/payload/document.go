package payload

import (
	"github.com/tidwall/gjson"

	"github.com/culprit/culprit/internal/run"
)

// Documents reads what a retrieval found. It returns nil if raw holds no list.
func (s *Store) Documents(raw string) []run.Document {
	list := parse(raw)
	if list.IsObject() {
		list = list.Get("[documents,results,nodes,matches,hits,records,output,outputs].0")
	}
	if !list.IsArray() {
		return nil
	}
	documents := []run.Document{}
	for _, item := range list.ForEach {
		var document run.Document
		s.document(&document, item, 0)
		documents = append(documents, document)
	}
	s.size += entryOverhead * len(documents)
	return documents
}

func (s *Store) document(document *run.Document, item gjson.Result, depth int) {
	if !item.IsObject() || depth > maxDepth {
		document.Content = s.Words(source(item))
		return
	}
	unknown := false
	for key, field := range item.ForEach {
		switch key.Str {
		case "id":
			document.ID = s.Name(field.String())
		case "content", "pageContent", "page_content", "text", "snippet":
			if field.IsArray() && areParts(field) {
				document.Content = s.instructions(field)
				continue
			}
			document.Content = s.Words(source(field))
		case "metadata":
			document.Metadata = s.Words(source(field))
		case "score", "similarity", "relevance_score":
			document.Score, document.Scored = field.Float(), field.Type == gjson.Number
		case "kwargs", "node", "document":
			s.document(document, field, depth+1)
		default:
			unknown = true
		}
	}
	if document.Content == nil && unknown {
		document.Content = s.Words(item.Raw)
	}
}
