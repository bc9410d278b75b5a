#include "rpc/server.hpp"

#include "proto/message.hpp"
#include "proto/transport.hpp"
#include "rpc/params.hpp"

namespace afk {
namespace {

constexpr long held_by_its_reader = 2;
constexpr std::size_t largest_batch = 100;
constexpr Stream::Limits limits{.longest_line = std::size_t{4} << 20U, .most_unsent = std::size_t{8} << 20U};

bool is_request(const Json& message) {
  const auto& id = member(message, "id");
  return text_at(message, "jsonrpc") == "2.0" && member(message, "method").is_string() &&
         (id.is_null() || id.is_string() || id.is_number());
}

/// `respond` is called once, with nothing when the request was a notification.
void serve(Json request, const std::shared_ptr<Stream>& stream, const Server::Handler& handler, Call::Respond respond) {
  if (!is_request(request)) {
    return respond(
        frame(make_error({}, rpc_error::invalid_request, R"(expected {"jsonrpc":"2.0","id":1,"method":"..."})")));
  }
  if (!request.contains("id")) {
    respond({});
    respond = [](const std::string&) {};
  }
  const auto id = member(request, "id");
  const auto name = text_at(request, "method");
  auto params = member(request, "params").is_null() ? Json::object() : std::move(request["params"]);
  if (const auto problem = version_problem(name, params)) {
    return respond(frame(make_error(id, static_cast<int>(Exit::unreachable), *problem)));
  }
  const auto* method = find_method(name);
  if (method == nullptr)
    return respond(frame(make_error(id, rpc_error::no_such_method, cat("no method ", one_line(name)))));
  if (const auto checked = capture([&] { check_params(*method, params); }); !checked) {
    return respond(frame(make_error(id, rpc_error::invalid_params, checked.error().what())));
  }
  const auto call = std::make_shared<Call>(*method, id, std::move(params), stream, std::move(respond));
  call->attempt([&] { handler(call); });
}

void serve_line(const std::string& line, const std::shared_ptr<Stream>& stream, const Server::Handler& handler) {
  const auto send = [stream](std::string reply) {
    if (!reply.empty()) stream->send(std::move(reply));
  };
  auto message = parse_json(line);
  if (!message)
    return send(frame(make_error({}, rpc_error::parse, cat("not JSON, or nested over ", deepest_json, " deep"))));
  if (!message->is_array()) return serve(std::move(*message), stream, handler, send);
  if (message->empty() || message->size() > largest_batch) {
    return send(
        frame(make_error({}, rpc_error::invalid_request, cat("a batch holds 1 to ", largest_batch, " requests"))));
  }
  struct Batch {
    std::size_t unanswered = 0;
    Strings replies;
  };
  const auto batch = std::make_shared<Batch>(Batch{message->size()});
  for (auto& request : *message) {
    serve(std::move(request), stream, handler, [batch, send](const std::string& reply) {
      if (!reply.empty()) batch->replies.emplace_back(trim(reply));
      if (--batch->unanswered == 0 && !batch->replies.empty()) send(cat('[', join(batch->replies, ","), "]\n"));
    });
  }
}

}  // namespace

Server::Server(Loop& loop, Fd listener, Handler handler, std::size_t most_connections)
    : loop_(loop),
      handler_(std::make_shared<const Handler>(std::move(handler))),
      most_connections_(most_connections),
      listener_(loop, std::move(listener), [this](int descriptor) { accept(descriptor); }) {}

void Server::accept(int listener) {
  auto socket = accept_from(listener);
  if (!socket || !peer_is_owner(socket.get())) return;
  const auto stream = std::make_shared<Stream>(loop_, std::move(socket), limits);
  std::erase_if(connections_,
                [](const auto& connection) { return connection.expired() || !connection.lock()->is_open(); });
  if (connections_.size() >= most_connections_) {
    // Besides the two handlers that read from it, only calls hold a stream. The oldest that has none makes room.
    const auto idle = std::ranges::find(connections_, held_by_its_reader, &std::weak_ptr<Stream>::use_count);
    if (idle != connections_.end()) {
      idle->lock()->close();
      connections_.erase(idle);
    }
  }
  if (connections_.size() >= most_connections_) {
    const auto full = cat("the daemon already has ", most_connections_, " clients.");
    return stream->send(frame(make_error({}, static_cast<int>(Exit::unreachable), full)));
  }
  connections_.push_back(stream);
  stream->read({
      .on_line = [stream, handler = handler_](const std::string& line) { serve_line(line, stream, *handler); },
      .on_end =
          [stream](bool too_long) {
            if (!too_long) return;
            stream->send(frame(make_error({}, rpc_error::invalid_request, "a request may have at most 4 MB")));
          },
  });
}

}  // namespace afk
