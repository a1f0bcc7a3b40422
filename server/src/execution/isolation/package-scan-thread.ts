// The thread in which a large scan of installed packages runs.
import { parentPort, workerData } from 'node:worker_threads';
import { CacheFile } from '../cache-file';
import { type CopiedFolders, scanFolders, type ScanRequest } from './package-scan';

const request = workerData as ScanRequest;
parentPort?.postMessage(scanFolders(request, new CacheFile<CopiedFolders>(request.stampFile).read()));
