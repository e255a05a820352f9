/** Names no adapter: on the module path too, a URI must find its own. */
module outside {
    requires dev.pubsub;
}
