// HEAD, ListObjectsV2 and deletion.

#include "rankfold/store/s3/objects.h"

#include <absl/time/time.h>
#include <curl/curl.h>

#include "rankfold/base/public/strings.h"
#include "rankfold/store/s3/xml.h"

namespace rankfold::detail::s3 {
namespace {

// A HEAD gives whole seconds only, and both ways must agree.
std::int64_t nanoseconds_in(std::int64_t seconds) {
  return std::clamp<std::int64_t>(seconds, 0, INT64_MAX / 1'000'000'000) * 1'000'000'000;
}

std::uint64_t size_in(const std::string& text, const std::string& key) {
  if (const auto size = parse_exactly<std::uint64_t>(text)) return *size;
  throw Error("the S3 server gives no size for " + excerpt(key));
}

Object object_in(const Xml& entry, const std::string& key) {
  absl::Time modified = absl::UnixEpoch();
  absl::ParseTime(absl::RFC3339_full, entry.text_of("LastModified"), &modified, nullptr);
  return {key, size_in(entry.text_of("Size"), key), nanoseconds_in(absl::ToUnixSeconds(modified)),
          bare_etag(entry.text_of("ETag"))};
}

}  // namespace

HttpRequest head_of(const ObjectPath& place) { return {"HEAD", place, "read " + place.name()}; }

HttpResponse ask_for_head(const HttpRequest& head, Waiting waiting) {
  Client& client = Client::of_this_thread();
  HttpResponse response = client.ask(head, waiting);
  if (response.status != 400 && response.status != 301) return response;
  // It has no body that could name the bucket's region, but a listing has.
  list_objects(
      head.place, Depth::one_level, [](const Object&) { return false; }, waiting);
  return client.ask(head, waiting);
}

bool is_folder(const HttpResponse& head) {
  return head.header("content-type").ends_with("directory");
}

Object object_in(const HttpResponse& head, std::string key) {
  const std::uint64_t bytes = size_in(head.header("content-length"), key);
  return {std::move(key), bytes,
          nanoseconds_in(curl_getdate(head.header("last-modified").c_str(), nullptr)),
          bare_etag(head.header("etag"))};
}

void list_objects(const ObjectPath& prefix, Depth depth, FunctionRef<bool(Object)> visit,
                  Waiting waiting, IfDenied if_denied) {
  // XML cannot hold every key as it is.
  HttpRequest request{
      .method = "GET",
      .place = prefix.with_key(""),
      .purpose = "list " + prefix.name(),
      .query = {{"encoding-type", "url"}, {"list-type", "2"}, {"prefix", prefix.key}},
      .expected_root = "ListBucketResult"};
  if (depth == Depth::one_level) request.query["delimiter"] = "/";
  while (true) {
    const HttpResponse response = Client::of_this_thread().ask(request, waiting);
    if (response.status == 403 && if_denied == IfDenied::is_empty) return;
    response.check(request, Client::of_this_thread().settings());
    const Xml page(response.body);
    const auto plain = [is_encoded =
                            page.text_of("EncodingType") == "url"](const std::string& key) {
      return is_encoded ? unescape_from_listing(key) : key;
    };
    for (const Xml& entry : page.children("Contents")) {
      if (!visit(object_in(entry, plain(entry.text_of("Key"))))) return;
    }
    for (const Xml& entry : page.children("CommonPrefixes")) {
      if (!visit({plain(entry.text_of("Prefix")), 0, 0, ""})) return;
    }
    if (page.text_of("IsTruncated") != "true") return;
    const std::string token = page.text_of("NextContinuationToken");
    if (token.empty() || token == request.query["continuation-token"])
      throw Error("cannot list " + prefix.name() + ": the server cannot go on to the next page");
    request.query["continuation-token"] = token;
  }
}

bool marks_a_folder(const Object& object) {
  return object.bytes == 0 && (object.key.ends_with('/') || object.key.ends_with("_$folder$"));
}

void send_deletions(std::size_t count, FunctionRef<HttpRequest(std::size_t)> make) {
  Client& client = Client::of_this_thread();
  const auto take = [&](std::size_t, const HttpRequest& request, const HttpResponse& response) {
    if (response.status != 404) response.check(request, client.settings());
  };
  client.ask_all(count, make, take, to_the_end);
}

void delete_objects(const std::vector<ObjectPath>& places) {
  send_deletions(places.size(), [&](std::size_t i) {
    return HttpRequest{"DELETE", places[i], "delete " + places[i].name()};
  });
}

}  // namespace rankfold::detail::s3
