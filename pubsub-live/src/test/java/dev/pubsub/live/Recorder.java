package dev.pubsub.live;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.bson.Document;

/** Replays callbacks onto a list, and notes any that do not fit it. */
class Recorder implements Observer {
    private final List<Document> list = new ArrayList<>();
    private final List<String> calls = new ArrayList<>();
    private final List<String> faults = new ArrayList<>();
    private final AtomicBoolean inside = new AtomicBoolean();
    private boolean stale;

    @Override
    public void added(Document document, int index) {
        record("added " + document.get("_id") + " at " + index, () -> list.add(index, document));
    }

    @Override
    public void changed(Document before, Document after) {
        record("changed " + after.get("_id"), () -> list.set(list.indexOf(before), after));
    }

    @Override
    public void moved(Document document, int from, int to) {
        record("moved " + document.get("_id") + " from " + from + " to " + to, () -> {
            check(list.remove(from).equals(document) && from != to);
            list.add(to, document);
        });
    }

    @Override
    public void removed(Document document) {
        record("removed " + document.get("_id"), () -> check(list.remove(document)));
    }

    @Override
    public void settled(List<Document> documents) {
        record("settled", () -> check(list.equals(documents)));
    }

    @Override
    public void stale(boolean now) {
        record("stale " + now, () -> {
            check(stale != now);
            stale = now;
        });
    }

    private static void check(boolean fits) {
        if (!fits) {
            throw new IllegalStateException("it does not fit the list");
        }
    }

    private void record(String call, Runnable edit) {
        boolean overlaps = inside.getAndSet(true);
        synchronized (this) {
            calls.add(call);
            try {
                check(!overlaps);
                edit.run();
            } catch (RuntimeException e) {
                faults.add(call + ": " + e);
            }
        }
        inside.set(false);
    }

    synchronized List<Document> list() {
        return List.copyOf(list);
    }

    synchronized List<String> calls() {
        return List.copyOf(calls);
    }

    synchronized void forgetCalls() {
        calls.clear();
    }

    synchronized List<String> faults() {
        return List.copyOf(faults);
    }

    synchronized boolean isStale() {
        return stale;
    }
}
