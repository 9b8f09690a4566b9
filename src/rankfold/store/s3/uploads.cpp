// Creating, completing and aborting multipart uploads, and copies within the server.

#include "rankfold/store/s3/uploads.h"

#include <fmt/format.h>

#include <random>

#include "rankfold/base/public/integers.h"
#include "rankfold/base/public/sizes.h"
#include "rankfold/store/s3/staging.h"
#include "rankfold/store/s3/xml.h"

namespace rankfold::detail::s3 {
namespace {

constexpr const char* stamp_header = "x-amz-meta-rankfold-run";

}  // namespace

Uploads::Uploads() {
  std::random_device random;
  stamp_ = fmt::format("{:08x}{:08x}", random(), random());
}

Uploads::~Uploads() {
  try {
    abort();
  } catch (const Error&) {  // the job is failing already, and says why
    return;
  }
}

void Uploads::begin(const std::vector<ObjectPath>& places) {
  for (const ObjectPath& place : places) uploads_.push_back({place});
  const auto make = [&](std::size_t i) {
    return HttpRequest{.method = "POST",
                       .place = places[i],
                       .purpose = "write " + places[i].name(),
                       .query = {{"uploads", ""}},
                       .headers = {fmt::format("{}: {}", stamp_header, stamp_)},
                       .expected_root = "InitiateMultipartUploadResult"};
  };
  const auto take = [&](std::size_t i, const HttpRequest& request, const HttpResponse& response) {
    response.check(request, client_.settings());
    uploads_[i].id = Xml(response.body).text_of("UploadId");
  };
  client_.ask_all(places.size(), make, take, to_the_end);  // or an id could be lost
}

std::vector<std::string> Uploads::ids() const {
  std::vector<std::string> all(size());
  std::ranges::transform(uploads_, all.begin(), &Upload::id);
  return all;
}

void Uploads::add_part(std::size_t upload, std::uint32_t number, std::string etag) {
  uploads_[upload].etags[number] = std::move(etag);
}

HttpRequest Uploads::request_to_complete(const Upload& upload, IfExists taken) {
  HttpRequest request{.method = "POST",
                      .place = upload.place,
                      .purpose = "write " + upload.place.name(),
                      .query = {{"uploadId", upload.id}},
                      .headers = {"Content-Type: application/xml"},
                      .expected_root = "CompleteMultipartUploadResult"};
  if (taken == IfExists::refuse) request.headers.emplace_back("If-None-Match: *");
  std::string parts;
  for (const auto& [number, etag] : upload.etags) {
    parts += fmt::format("<Part><PartNumber>{}</PartNumber><ETag>\"{}\"</ETag></Part>", number,
                         escape_for_xml(bare_etag(etag)));
  }
  request.set_body("<CompleteMultipartUpload>" + parts + "</CompleteMultipartUpload>");
  return request;
}

void Uploads::take_completion(Upload& upload, IfExists taken, const HttpRequest& request,
                              const HttpResponse& response) {
  // An attempt may have worked though its answer was lost.
  const HttpResponse head =
      response.is_good() ? HttpResponse{} : client_.ask(head_of(upload.place), to_the_end);
  upload.is_complete = response.is_good() || head.header(stamp_header) == stamp_;
  if (upload.is_complete) return;
  const bool lacks_conditions = taken == IfExists::refuse && response.status == 501;
  const bool has_conflict = taken == IfExists::refuse && response.status == 409;
  if (response.status == 412 || ((lacks_conditions || has_conflict) && head.is_good()))
    throw Error(upload.place.name() + " already exists; add --overwrite to replace it");
  if (has_conflict)
    throw WriteConflict("cannot write " + upload.place.name() + ": others keep changing that key");
  if (!lacks_conditions || head.status != 404) return response.check(request, client_.settings());
  // A server without conditional writes can only tell that the key was free a moment ago.
  const HttpRequest plain = request_to_complete(upload, IfExists::replace);
  take_completion(upload, IfExists::replace, plain, client_.ask(plain, to_the_end));
}

void Uploads::complete(std::size_t first, std::size_t end, IfExists taken) {
  const auto make = [&](std::size_t i) { return request_to_complete(uploads_[first + i], taken); };
  const auto take = [&](std::size_t i, const HttpRequest& request, const HttpResponse& response) {
    take_completion(uploads_[first + i], taken, request, response);
  };
  client_.ask_all(end - first, make, take, to_the_end);
}

void Uploads::abort() {
  std::vector<HttpRequest> requests;
  for (Upload& upload : uploads_) {
    if (upload.id.empty() || upload.is_complete) continue;
    requests.push_back({"DELETE",
                        upload.place,
                        "abort the upload of " + upload.place.name(),
                        {{"uploadId", upload.id}}});
    upload.id.clear();
  }
  send_deletions(requests.size(), [&](std::size_t i) { return requests[i]; });
}

HttpRequest request_for_part(const ObjectPath& place, const std::string& id, std::uint32_t number) {
  return {"PUT",
          place,
          "write " + place.name(),
          {{"partNumber", std::to_string(number)}, {"uploadId", id}}};
}

void copy_objects(const ObjectPath& bucket, const std::vector<Object>& objects,
                  const std::vector<ObjectPath>& targets) {
  std::vector<Part> parts;
  for (std::uint32_t i = 0; i < objects.size(); ++i) {
    const std::uint64_t size = objects[i].bytes;
    const std::uint64_t step = std::max<std::uint64_t>(part_bytes_for(size), 128 * mib);
    for (std::uint64_t at = 0; at == 0 || at < size; at += step)
      parts.push_back({i, narrow<std::uint32_t>(at / step + 1), at, std::min(step, size - at)});
  }
  Uploads uploads;
  uploads.begin(targets);
  const std::vector<std::string> ids = uploads.ids();
  const auto make = [&](std::size_t i) {
    const Part& part = parts[i];
    const Object& object = objects[part.object];
    HttpRequest request = request_for_part(targets[part.object], ids[part.object], part.number);
    if (part.bytes == 0) return request;
    request.purpose = "copy " + bucket.with_key(object.key).name();
    request.expected_root = "CopyPartResult";
    request.headers = {"x-amz-copy-source: /" + bucket.bucket + "/" + escape_for_path(object.key)};
    if (part.bytes < object.bytes)
      request.headers.push_back(fmt::format("x-amz-copy-source-range: bytes={}-{}", part.offset,
                                            part.offset + part.bytes - 1));
    return request;
  };
  Client& client = Client::of_this_thread();
  const auto take = [&](std::size_t i, const HttpRequest& request, const HttpResponse& response) {
    response.check(request, client.settings());
    uploads.add_part(
        parts[i].object, parts[i].number,
        parts[i].bytes == 0 ? response.header("etag") : Xml(response.body).text_of("ETag"));
  };
  client.ask_all(parts.size(), make, take, to_the_end);
  uploads.complete(0, uploads.size(), Uploads::IfExists::replace);
}

}  // namespace rankfold::detail::s3
