// A staged output on S3: multipart uploads, which nobody sees until rank 0 completes them.

#include "rankfold/base/public/strings.h"
#include "rankfold/base/require.h"
#include "rankfold/comm/agreement.h"
#include "rankfold/store/file_store.h"
#include "rankfold/store/s3/publication.h"
#include "rankfold/store/s3/s3_store.h"
#include "rankfold/store/s3/staging.h"
#include "rankfold/system/signals.h"

namespace rankfold::detail::s3 {
namespace {

class StagedWriter final : public RangeWriter {
 public:
  StagedWriter(Staging& staging, std::string member)
      : staging_(staging), member_(std::move(member)) {
    staging_.write(member_, 0, "");  // so that it exists
  }
  void write_at(std::uint64_t offset, std::string_view bytes) override {
    staging_.write(member_, offset, bytes);
  }
  void finish() override {}

 private:
  Staging& staging_;
  std::string member_;
};

// Its objects are multipart uploads, which the ranks fill in send(), and rank 0 completes.
class StagedObjects final : public StagedOutput {
 public:
  StagedObjects(Comm& comm, StagingOptions options)
      : comm_(comm),
        options_(std::move(options)),
        output_(ObjectPath::of(options_.name)),
        is_directory_(options_.name.ends_with('/')),
        place_(output_.canonical_name()),
        staging_(*options_.scratch, options_.name) {
    if (is_directory_) place_.pop_back();
    check_same_server(comm.broadcast(server_number()));
    if (comm.is_root()) inspect();
    exists_ = comm.any(exists_);
  }

  ~StagedObjects() override {
    // Until the others have stopped, a part might arrive after its upload was aborted.
    if (uploads_ && std::uncaught_exceptions() > 0)
      comm_.agreement().clean_up_later([uploads = std::move(uploads_)] {});
  }

  const std::string& place() const override { return place_; }
  bool replaces_something() const override { return exists_; }
  bool can_be_undone() const override { return is_directory_ || !exists_; }

  void start() override {}
  std::unique_ptr<RangeWriter> open(const std::string& member) override {
    require(is_directory_ != member.empty(), "a member is named for a directory, and only then");
    return std::make_unique<StagedWriter>(staging_, member);
  }
  std::optional<std::string> local_path(const std::string& /*member*/) const override {
    return std::nullopt;
  }

  void send(Exchange exchange) override {
    const Staging::PartsOfRank& share =
        share_ ? *share_ : share_.emplace(staging_.share_out(comm_, exchange));
    std::vector<ObjectPath> places;
    places.reserve(share.members.size());
    for (const std::string& member : share.members)
      places.push_back(output_.with_key(output_.key + member));
    if (comm_.is_root()) {
      uploads_ = std::make_shared<Uploads>();
      uploads_->begin(places);
    }
    const auto ids = comm_.broadcast(uploads_ ? uploads_->ids() : std::vector<std::string>());
    std::vector<std::pair<Part, std::string>> etags;
    const auto make = [&](std::size_t i) {
      const Part& part = share.parts[i];
      HttpRequest request = request_for_part(places[part.object], ids[part.object], part.number);
      request.body_bytes = part.bytes;
      request.read_body = [this, &part, &share](std::uint64_t offset, std::span<char> to) {
        staging_.read(share.members[part.object], part.offset + offset, to);
      };
      return request;
    };
    const auto take = [&](std::size_t i, const HttpRequest& request, const HttpResponse& response) {
      response.check(request, client_.settings());
      etags.emplace_back(share.parts[i], response.header("etag"));
    };
    client_.ask_all(share.parts.size(), make, take, [this] { comm_.poll(); });
    for (const auto& of_rank : comm_.gather(etags)) {
      for (const auto& [part, etag] : of_rank) uploads_->add_part(part.object, part.number, etag);
    }
  }

  void leave() override {}

  std::unique_ptr<Commit> commit() override {
    require(uploads_ != nullptr, "the staged output has been sent");
    auto publication = std::make_unique<Publication>(output_, *uploads_, replaceable(to_the_end));
    if (is_directory_) {
      publication->publish_prefix(options_.marks_success);
    } else {
      publication->publish_object(options_.overwrite || exists_ ? Uploads::IfExists::replace
                                                                : Uploads::IfExists::refuse);
    }
    return publication;
  }

 private:
  void inspect() {
    if (output_.key.empty() && !is_directory_)
      throw UsageError(options_.name +
                       " is a bucket; name an object, or end the path with / to write parts");
    exists_ = !replaceable(throw_if_interrupted).empty();
    Uploads trial;  // shows whether the place may be written to
    trial.begin({is_directory_ ? output_.with_key(output_.key + "_SUCCESS") : output_});
  }

  // What is in the way. Throws if it must not be replaced.
  std::vector<Object> replaceable(Waiting waiting) const {
    const std::string& name = options_.name;
    const std::string key =
        output_.key.substr(0, output_.key.size() - (output_.key.ends_with('/') ? 1 : 0));
    // The listing comes first, since a HEAD's answer cannot say what is wrong.
    std::vector<Object> found = objects_below(key.empty() ? "" : key + "/", waiting);
    const std::optional<Object> object = key.empty() ? std::nullopt : object_at(key, waiting);
    if (object && is_directory_) throw Error(name + " is an object, not a job's prefix");
    if (object) found = {*object};
    if (found.empty()) return found;
    if (!object && !is_directory_)
      throw Error(name + " is a prefix; name an object, or end the path with / to write parts");
    const bool is_earlier_one =
        options_.is_earlier_one != nullptr && (exists_ || options_.is_earlier_one(name));
    if (!options_.overwrite && !is_earlier_one)
      throw Error(name + " already exists; add --overwrite to replace it");
    const auto is_mark = [&](const Object& one) { return is_success_mark(output_, one); };
    if (is_directory_ && (!is_ours(found.back()) || std::ranges::none_of(found, is_mark)))
      throw Error(name +
                  " holds objects that are not a job's output, so --overwrite will not replace it");
    return found;
  }

  std::optional<Object> object_at(const std::string& key, Waiting waiting) const {
    HttpRequest head = head_of(output_.with_key(key));
    head.purpose = "look for an earlier " + options_.name;
    const HttpResponse response = client_.ask(head, waiting);
    // A user whose rights cover only what lies below a prefix is refused the prefix's own key.
    if (response.status == 404 || (response.status == 403 && is_directory_)) return std::nullopt;
    response.check(head, client_.settings());
    return is_folder(response) ? std::nullopt : std::optional(object_in(response, key));
  }

  // Up to the first that is not ours.
  std::vector<Object> objects_below(const std::string& prefix, Waiting waiting) const {
    std::vector<Object> found;
    const auto visit = [&](Object object) {
      if (marks_a_folder(object) || object.key.starts_with(prefix + ".earlier.")) return true;
      found.push_back(std::move(object));
      return is_directory_ && is_ours(found.back());
    };
    list_objects(output_.with_key(prefix), Depth::all, visit, waiting);
    return found;
  }

  bool is_ours(const Object& object) const {
    return options_.may_hold(object.key.substr(output_.key.size()));
  }

  Comm& comm_;
  Client& client_ = Client::of_this_thread();
  StagingOptions options_;
  ObjectPath output_;
  bool is_directory_;
  std::string place_;
  bool exists_ = false;
  Staging staging_;
  std::optional<Staging::PartsOfRank> share_;
  std::shared_ptr<Uploads> uploads_;  // on rank 0
};

}  // namespace

std::unique_ptr<StagedOutput> S3Store::stage_output(Comm& comm, StagingOptions options) const {
  return std::make_unique<StagedObjects>(comm, std::move(options));
}

}  // namespace rankfold::detail::s3
