package activity

import (
	"cmp"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/azforensics/azforensics/forensics/internal/jsonscan"
	"github.com/azforensics/azforensics/forensics/resourceid"
	"github.com/azforensics/azforensics/internal/timetext"
)

// own copies text out of a reader's buffer. Exports saved in a code page have stray bytes in names.
func own(text string) string { return strings.Clone(strings.ToValidUTF8(text, "\ufffd")) }

// decode fills in the fields that are read only for the events that are kept.
func (r *record) decode(e *Event) {
	authorization, claims := r.object(fieldAuthorization), r.object(fieldClaims)
	for name, value := range jsonscan.Members(r.object(fieldIdentity)) {
		switch strings.ToLower(name) {
		case "authorization":
			authorization = jsonscan.Text(value)
		case "claims":
			claims = jsonscan.Text(value)
		}
	}
	e.CorrelationID = own(strings.ToLower(r.text(fieldCorrelation)))
	if strings.Trim(e.CorrelationID, "0-") == "" {
		e.CorrelationID = ""
	}
	if submitted := r.text(fieldSubmitted); submitted != "" {
		if stamp, _ := timetext.Read(submitted, timetext.UnknownOrder); stamp.Zoned {
			e.Submitted = stamp.Time
		}
	}
	r.decodeCaller(e, claims, authorization)
	r.decodeAuthorization(e, authorization)
	r.decodeOutcome(e)
}

func (r *record) decodeCaller(e *Event, claims, authorization string) {
	var upn, address, signIn, service, tokenIP string
	for name, value := range entries(claims) {
		// Most claims are named by a URL, and the sign-in name shares its last part with the display name.
		switch short := name[strings.LastIndexByte(name, '/')+1:]; short {
		case "name":
			if short == name {
				e.CallerName = own(value)
			} else {
				signIn = value
			}
		case "upn":
			upn = value
		case "emailaddress":
			address = value
		case "spn":
			service = value
		case "appid":
			e.AppID = own(strings.ToLower(value))
		case "objectidentifier", "oid":
			e.ObjectID = own(strings.ToLower(value))
		case "ipaddr":
			tokenIP = value
		}
	}
	if e.ObjectID == "" {
		e.ObjectID = own(withDashes(strings.ToLower(member(member(authorization, "evidence"), "principalId"))))
	}
	e.fromPortal = r.has(fieldInitiator)
	e.Caller = own(cmp.Or(r.text(fieldCaller, fieldInitiator), upn, address, signIn, service, e.ObjectID, e.AppID))
	if len(e.Caller) == len(zeroGUID) && guid.MatchString(e.Caller) {
		e.Caller = strings.ToLower(e.Caller)
	}
	if e.FromGraph && (e.Caller == "Unspecified" || e.Caller == "System") {
		e.Caller = ""
	}
	e.ClientIP = own(cmp.Or(member(r.object(fieldRequest), "clientIpAddress", "client_ip_address"), r.text(fieldClientIP), tokenIP))
}

const zeroGUID = "00000000-0000-0000-0000-000000000000"

func withDashes(id string) string {
	if len(id) != len(zeroGUID)-4 {
		return id
	}
	return strings.Join([]string{id[:8], id[8:12], id[12:16], id[16:20], id[20:]}, "-")
}

func (r *record) decodeAuthorization(e *Event, authorization string) {
	for name, value := range entries(authorization) {
		switch strings.ToLower(name) {
		case "action":
			authorized, _ := splitOperation(strings.ToLower(value))
			e.AuthorizedType = own(authorized)
		case "scope":
			e.AuthorizedScope = resourceid.From(own(value))
		}
	}
	if e.AuthorizedType == "" && e.displayed {
		e.AuthorizedType = own(strings.ToLower(r.text(fieldResourceType)))
	}
	if e.AuthorizedScope.Equal(e.Resource) {
		e.Resource = resourceid.BetterSpelled(e.Resource, e.AuthorizedScope)
		e.AuthorizedScope = e.Resource
	}
}

func (r *record) decodeOutcome(e *Event) {
	_, signed, _ := strings.Cut(r.text(fieldSignature), ".")
	// Display text runs on: "Conflict (HTTP Status Code: 409)".
	subStatus, _, _ := strings.Cut(cmp.Or(r.text(fieldSubStatus), signed), "(")
	e.SubStatus = own(strings.ReplaceAll(subStatus, " ", ""))
	for name, value := range entries(r.object(fieldProperties)) {
		switch {
		case name == "entity" && value != e.Resource.String() && strings.EqualFold(value, e.Resource.Key()):
			e.Resource = resourceid.BetterSpelled(e.Resource, resourceid.From(own(value)))
		case name == "message" && strings.EqualFold(value, e.Operation):
			e.Operation = own(value)
		case name == "statusMessage" && e.Status == Failed:
			e.ErrorCode = own(cmp.Or(gjson.Get(value, "error.code").Str, gjson.Get(value, "code").Str, gjson.Get(value, "Code").Str))
		}
	}
}

// entries yields the text of an object's members, or the "name : value" lines that Export-Csv writes for one.
func entries(object string) func(yield func(name, value string) bool) {
	return func(yield func(name, value string) bool) {
		if strings.HasPrefix(strings.TrimSpace(object), "{") {
			for name, value := range jsonscan.Members(object) {
				if !yield(name, jsonscan.Text(value)) {
					return
				}
			}
			return
		}
		for line := range strings.Lines(object) {
			if name, value, ok := strings.Cut(line, ": "); ok && !yield(strings.TrimSpace(name), strings.TrimSpace(value)) {
				return
			}
		}
	}
}
